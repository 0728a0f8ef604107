// What a command needs once it runs, behind one import that --help and --version never pay for.
export { leaveCtrlCToChild } from './interruption.js';
export { checkOutputs, checkWritable, humanStream, publish, readBaseline, toJson, writeOutput } from './outputs.js';
export { readFlags, takeSearchedProvider } from './read-flags.js';
export { withProgress } from './terminal.js';

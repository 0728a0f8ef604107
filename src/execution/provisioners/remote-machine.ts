import { posix } from 'node:path';
import type { Duplex } from 'node:stream';
import { BufferList } from 'bl';
import type { ProvisionerAction } from './action.js';
import { homeOf, splitWords } from './remote-shell.js';

export interface CommandResult {
  readonly exitCode: number;
  readonly error?: string;
}

/**
 * A name that a shell should have expanded, such as `~` or `$HOME`. No machine has such a folder unless an upload
 * created it.
 */
const UNEXPANDED = /^~|[$`]/;

/** Simulates a machine with OpenSSH, and runs nothing. Every folder with an ordinary name is assumed to exist. */
export class RemoteMachine {
  readonly #folders = new Set<string>();
  readonly #files = new Map<string, Buffer>();

  /** Answers the three commands that a provisioner sends: scp, chmod, and the path of its script. */
  async execute(
    line: string,
    user: string,
    channel: Duplex,
    record: (action: ProvisionerAction) => void,
  ): Promise<CommandResult> {
    const split = splitWords(line, user);
    if ('error' in split) return { exitCode: 2, error: split.error };
    const [program = '', , ...targets] = split.words;
    const locate = (path: string): string => posix.resolve(homeOf(user), path);
    if (program === 'scp') return this.#receive(targets, locate, channel, record);
    if (program === 'chmod') {
      const missing = targets.find((target) => !this.#files.has(locate(target)));
      return missing === undefined
        ? { exitCode: 0 }
        : { exitCode: 1, error: `chmod: cannot access '${missing}': No such file or directory` };
    }
    const content = program.includes('/') ? this.#files.get(locate(program)) : undefined;
    if (!content) return { exitCode: 127, error: `${program}: command not found` };
    record({ kind: 'script', path: locate(program), content });
    return { exitCode: 0 };
  }

  #isFolder(path: string): boolean {
    if (path === '/' || this.#folders.has(path)) return true;
    return !UNEXPANDED.test(posix.basename(path)) && this.#isFolder(posix.dirname(path));
  }

  /** The receiving end of scp. A target that is not a folder becomes the file's own name. */
  async #receive(
    targets: readonly string[],
    locate: (path: string) => string,
    channel: Duplex,
    record: (action: ProvisionerAction) => void,
  ): Promise<CommandResult> {
    const chunks: AsyncIterator<Buffer> = channel.iterator({ destroyOnReturn: false });
    const refuse = async (message: string): Promise<CommandResult> => {
      channel.write(`\x01scp: ${message}\n`);
      // Terraform sends a file's content before it reads this, and drops the message if we hang up first.
      while (!(await chunks.next()).done);
      return { exitCode: 1 };
    };
    const [target] = targets;
    if (target === undefined || targets.length > 1) return refuse('ambiguous target');
    const within = [target];
    const input = new BufferList();
    /** `lengthOf` gives 0 until all of what is wanted has come. */
    const take = async (lengthOf: () => number): Promise<Buffer | undefined> => {
      while (lengthOf() === 0) {
        const { value, done } = await chunks.next();
        if (done) return undefined;
        input.append(value);
      }
      const taken = input.slice(0, lengthOf());
      input.consume(taken.length);
      return taken.subarray(0, -1);
    };
    for (;;) {
      channel.write('\0');
      const line = (await take(() => input.indexOf('\n') + 1))?.toString();
      if (line === undefined) return { exitCode: 0 };
      const [, kind, size, name = ''] = /^([CD])\d{4} (\d+) (.*)/s.exec(line) ?? [];
      if (kind === undefined) {
        within.pop();
        continue;
      }
      if (/^\.{0,2}$|\//.test(name)) return refuse(`error: unexpected filename: ${name}`);
      const folder = within.at(-1) ?? target;
      const written = this.#isFolder(locate(folder)) ? posix.join(folder, name) : folder;
      const path = locate(written);
      if (!this.#isFolder(posix.dirname(path)) || (kind === 'D' && !this.#isFolder(path) && this.#files.has(path)))
        return refuse(
          `${written}: ${this.#files.has(path) || this.#files.has(posix.dirname(path)) ? 'Not a directory' : 'No such file or directory'}`,
        );
      // The system creates no file at a path that ends in a slash, or where a folder is.
      if (kind === 'C' && (written.endsWith('/') || this.#folders.has(path)))
        return refuse(`${written}: Is a directory`);
      if (kind === 'D') {
        this.#folders.add(path);
        within.push(written);
        continue;
      }
      channel.write('\0');
      const content = await take(() => (input.length > Number(size) ? Number(size) + 1 : 0));
      if (!content) return { exitCode: 1 };
      this.#files.set(path, content);
      record({ kind: 'upload', path, content });
    }
  }
}

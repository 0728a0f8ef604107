import { goEnvironment } from '../support/system.js';

export interface EnvironmentInput {
  readonly home: string;
  /** Short, as real providers put their sockets there. */
  readonly tmpDir: string;
  readonly path: string | undefined;
  /** The threads that one Terraform may use. */
  readonly threads: number;
  /** The variables that the scenario passes by name. */
  readonly passed: Readonly<Record<string, string>>;
}

/** The whole environment of a cell. Nothing else of the caller's reaches it. */
export function cellEnvironment({ home, tmpDir, path, threads, passed }: EnvironmentInput): Record<string, string> {
  return {
    PATH: path ?? '/usr/bin:/bin',
    HOME: home,
    TMPDIR: tmpDir,
    CHECKPOINT_DISABLE: '1',
    TF_IN_AUTOMATION: '1',
    // A `real` AWS provider must not find the machine's own role.
    AWS_EC2_METADATA_DISABLED: 'true',
    // Short-lived processes spend a quarter of their time collecting garbage and idling threads.
    GOGC: '400',
    GOMAXPROCS: String(threads),
    ...goEnvironment(),
    ...passed,
    // The user's own data folder must not be written to.
    ...('TF_DATA_DIR' in passed && { TF_DATA_DIR: '.terraform' }),
  };
}

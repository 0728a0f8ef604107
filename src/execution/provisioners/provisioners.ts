import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { AddressInfo, Server } from 'node:net';
import { dirname, join } from 'node:path';
import { applyEdits, originalLine } from '../../hcl/edit.js';
import { encodeHcl } from '../../hcl/read.js';
import type { Position } from '../../hcl/syntax.js';
import type { Reason } from '../../model/parts.js';
import { namesIn } from '../../support/disk.js';
import { Trouble } from '../../support/errors.js';
import { statOf } from '../../support/files.js';
import { isInside } from '../../support/paths.js';
import { readJsonMessage } from '../../terraform/json-output.js';
import type { WorkingCopy } from '../copy/working-copy.js';
import type { ProvisionerAction } from './action.js';
import { disarm, type Redirection } from './disarm.js';
import { readInstalledModules } from './installed.js';

/** What one provisioner block would have done, for all of its instances. Its file is a path in the copy. */
export interface ProvisionerRecord extends Position {
  readonly type: string | undefined;
  readonly commands: string[];
  readonly actions: { readonly user: string; readonly action: ProvisionerAction }[];
}

/**
 * The script that takes the place of a shell. If it cannot record a command, it empties the file `intact`, which needs
 * no free space. Its exit code would not do: `on_failure = continue` hides it.
 */
const RECORDER = 'printf %s "$2" >> "${0%/*}/$1.$$" || { : > "${0%/*}/intact"; exit 1; }\n';
/** The sandbox has its own loopback interface, so any port is free. */
const PORT_INSIDE = 2222;
const SUPPRESSED = /^(\S.*?):? \(([\w-]+)\): \(output suppressed due to /;

/** The provisioners of one working copy, which are evaluated and never executed. */
export class Provisioners {
  /** The command that forwards SSH out of the sandbox. It goes between the sandbox's arguments and Terraform's. */
  relay: readonly string[] = [];
  readonly skipped: (Position & { readonly why: string })[] = [];
  /** The provisioners whose output Terraform suppressed because their arguments hold a sensitive value. */
  readonly suppressed: { readonly address: string; readonly type: string }[] = [];
  readonly #copy: WorkingCopy;
  readonly #socket: string | null;
  readonly #dir: string;
  readonly #token = randomUUID();
  readonly #blocks: ProvisionerRecord[] = [];
  readonly #lines = new Map<string, (line: number) => number>();
  #server: Server | undefined;

  /** `socket` is where our SSH server listens, at a path that is mounted in the sandbox. Null without a sandbox. */
  constructor(copy: WorkingCopy, socket: string | null) {
    this.#copy = copy;
    this.#socket = socket;
    this.#dir = join(dirname(copy.mirror), 'commands');
  }

  /**
   * Edits every provisioner so that it runs nothing. Call it after `init` and before `plan`, as a saved plan holds its
   * own copy of the code. Rejects with `Trouble`.
   */
  async disarm(legacy: boolean, nameOf: (path: string) => string): Promise<void> {
    const folders = readInstalledModules(this.#copy.cwd);
    if (!folders)
      throw new Trouble(
        'unsafe',
        'the list of installed modules cannot be read, so their provisioners could run for real. Run without --apply and --test',
      );
    const connects = folders
      .flat()
      .some(({ text }) => /provisioner/i.test(text) && /remote-exec|destination/.test(text));
    const port = connects ? await this.#listen() : 0;
    const changes = folders.flatMap((folder) =>
      folder.map((file) => {
        const disarmed = disarm(file, folder, legacy, ({ line, labels }) =>
          this.#redirect({ file: file.path, line, type: labels[0] }, port),
        );
        // Terraform links a module with an absolute source, so its files are the user's own.
        if (!disarmed || (disarmed.edits.length > 0 && !isInside(this.#copy.mirror, file.path)))
          throw new Trouble(
            'unsafe',
            `the provisioners of ${nameOf(file.path)} could run for real. Run without --apply and --test`,
          );
        return { file, ...disarmed };
      }),
    );
    for (const { file, edits, skipped } of changes.filter((change) => change.edits.length > 0)) {
      // It may be a link.
      rmSync(file.path);
      writeFileSync(file.path, encodeHcl(file, applyEdits(file.text, edits)), { flag: 'wx' });
      this.#lines.set(file.path, (line) => originalLine(file.text, edits, line));
      this.skipped.push(...skipped.map((some) => ({ ...some, file: file.path })));
    }
    if (this.#blocks.length === 0) return;
    mkdirSync(this.#dir);
    writeFileSync(join(this.#dir, 'record'), RECORDER);
    writeFileSync(join(this.#dir, 'intact'), 'yes');
  }

  /** Call it with the standard output of each step, as text or as JSON. */
  noteSuppressed(stdout: string): void {
    for (const line of stdout.includes('(output suppressed') ? stdout.split('\n') : []) {
      const [, address, type] = SUPPRESSED.exec(readJsonMessage(line)?.['@message'] ?? line) ?? [];
      if (address && type) this.suppressed.push({ address, type });
    }
  }

  /** Trouble of ours, if a command could not be recorded. */
  findTrouble(): Reason | null {
    if (statOf(join(this.#dir, 'intact'))?.size !== 0) return null;
    return { code: 'system', message: "a provisioner's command could not be recorded: is the disk full? (see TMPDIR)" };
  }

  /** The user's line number for a line of a file that was edited. */
  lineOf = (path: string, line: number): number => this.#lines.get(path)?.(line) ?? line;

  /** All that was recorded so far. */
  recorded(): ProvisionerRecord[] {
    const names = namesIn(this.#dir);
    return this.#blocks.map((block, index) => ({
      ...block,
      commands: names
        .filter((name) => name.startsWith(`${index}.`))
        .map((name) => readFileSync(join(this.#dir, name), 'utf8')),
    }));
  }

  /** Call it before the steps run again. */
  clearRecords(): void {
    for (const name of namesIn(this.#dir)) if (/^\d/.test(name)) rmSync(join(this.#dir, name));
    for (const { actions } of this.#blocks) actions.length = 0;
  }

  close(): void {
    this.#server?.close();
  }

  #redirect(position: Omit<ProvisionerRecord, 'commands' | 'actions'>, port: number): Redirection {
    const index = String(this.#blocks.push({ ...position, commands: [], actions: [] }) - 1);
    return {
      interpreter: () => ['/bin/sh', join(this.#dir, 'record'), index],
      bastion: () => ({
        bastion_host: '127.0.0.1',
        bastion_port: port,
        bastion_user: `${this.#token}.${index}`,
        agent: false,
        timeout: '2m',
      }),
    };
  }

  async #listen(): Promise<number> {
    const { createBastion, relayInside } = await import('./ssh-server.js');
    this.#server = createBastion((name) => {
      const [token, index] = name.split('.');
      const block = token === this.#token ? this.#blocks[Number(index)] : undefined;
      return block && ((user, action) => block.actions.push({ user, action }));
    });
    await once(this.#socket ? this.#server.listen(this.#socket) : this.#server.listen(0, '127.0.0.1'), 'listening');
    if (!this.#socket) return (this.#server.address() as AddressInfo).port;
    this.relay = relayInside(PORT_INSIDE, this.#socket);
    return PORT_INSIDE;
  }
}

import { basename, join } from 'node:path';
import type { MockRule } from '../config/matrix.js';
import type { MisfitPart } from '../model/record.js';
import type { Lifting } from '../pins/lift.js';
import { Misfit, withoutPart } from '../providers/mock/rules.js';
import type { MockRequest, MockSession } from '../providers/mock/types.js';
import { findOtherVersions } from '../providers/other-versions.js';
import { settingNamesOf } from '../providers/profiles/profile.js';
import { formatAddress } from '../providers/required.js';
import { isMocked, wireProviders } from '../providers/wire.js';
import type { Environment } from '../support/environment.js';
import { type Confinement, confine } from '../support/sandbox.js';
import { type Capabilities, capabilitiesOf } from '../terraform/capabilities.js';
import { cellEnvironment } from '../terraform/environment.js';
import type { Release } from '../versions/version.js';
import { Announcements } from './announcements.js';
import { type CopyRequest, type WorkingCopy, writeWorkingCopy } from './copy/working-copy.js';
import { type Phase, type Supplied, usesObjects } from './job.js';
import type { ExecutionOptions } from './options.js';
import type { Provisioners } from './provisioners/provisioners.js';
import { refuseEscapingLinks } from './sandbox/links.js';
import { confineCell, findSandboxMounts, type SandboxMounts } from './sandbox/mounts.js';
import { findSecrets, type Secrets } from './secrets.js';
import type { Supplies } from './supplies.js';

/** A working copy with its mocks running, where any Terraform command can be run. */
export interface OpenPhase extends Supplied {
  readonly phase: Phase;
  readonly copy: WorkingCopy;
  readonly secrets: Secrets;
  readonly env: Readonly<Record<string, string>>;
  readonly mocks: MockSession | null;
  /** Null without a sandbox. */
  readonly sandbox: {
    readonly confinement: Confinement;
    readonly mounts: SandboxMounts;
    readonly wrapper: readonly string[];
    /** Call it after each command, before any file of the cell is read. Throws `Trouble`. */
    checkLinks(): void;
  } | null;
  readonly announcements: Announcements;
  /** Null unless a step of the phase applies. */
  readonly provisioners: Provisioners | null;
  /** The parts of `mocks:` that were left out, because the schemas of these provider versions do not have them. */
  readonly misfits: readonly MisfitPart[];
}

/** What a phase gets from its job and from the run. */
export interface Surroundings extends Pick<CopyRequest, 'snapshot' | 'state'> {
  readonly options: ExecutionOptions;
  readonly supplies: Supplies;
  /** The job's private folder. */
  readonly dir: string;
  readonly threads: number;
  readonly repeat: number;
  /** The values that earlier phases mocked in its state, as `TYPE.attribute`. */
  readonly invented: readonly string[];
}

/** The transport that a phase's mocks use. TFMATRIX_FORCE_STUB tries that of 0.12.0 to 0.12.25 on later releases. */
export function transportFor(release: Release, env: Environment): Capabilities['transport'] {
  const { transport } = capabilitiesOf(release);
  return transport === 'reattach' && env.TFMATRIX_FORCE_STUB ? 'stub' : transport;
}

/** The command that runs Terraform inside the sandbox, to put before Terraform's own arguments. */
export function wrapperOf({ sandbox, provisioners }: OpenPhase): string[] | undefined {
  return sandbox ? [...sandbox.wrapper, ...(provisioners?.relay ?? [])] : undefined;
}

/** Writes a phase's working copy and starts its mocks, runs `work`, then stops the mocks. */
export async function withOpenPhase<Result>(
  phase: Phase,
  { binary, providers }: Supplied,
  { options, supplies, dir, threads, repeat, snapshot, state, invented }: Surroundings,
  work: (open: OpenPhase) => Promise<Result>,
): Promise<Result> {
  const { prepared, release } = phase;
  const { files, inputs } = prepared.viewFor(release);
  const lifting: Lifting = {
    core: options.keepPins ? 'none' : options.proposed.core === null ? 'valid' : 'all',
    providers: Object.fromEntries(
      providers.filter(({ lifted }) => lifted).map(({ required, offered }) => [required.address.type, offered]),
    ),
  };
  const sandbox = await supplies.sandbox();
  const mounts = sandbox && findSandboxMounts(sandbox, prepared, snapshot);
  const inCell = sandbox && mounts && confineCell(sandbox, mounts, { binary, providers }, dir, options.env.PATH);
  const providerAddresses = providers.map(({ required }) => formatAddress(required.address));
  const copy = writeWorkingCopy(dir, phase, {
    snapshot,
    lifting,
    providerAddresses,
    state,
  });
  const announcements = new Announcements();
  const applies = usesObjects(phase);
  const sockets = applies && sandbox ? supplies.socketDir(`p${basename(supplies.newFolder())}`) : null;
  const provisioners = applies
    ? new (await import('./provisioners/provisioners.js')).Provisioners(copy, sockets && join(sockets, 's'))
    : null;
  const request: Omit<MockRequest, 'rules'> = {
    cell: { ...copy, confinement: inCell },
    release,
    transport: transportFor(release, options.env),
    protocols: capabilitiesOf(release).protocols,
    providers: providers
      .filter(isMocked)
      .map(({ required: { name, address, blocks }, binary: real, profile, offered, report }) => {
        const ownProfile = prepared.scenario.providers[name]?.profile;
        return {
          name: address.type,
          binary: real,
          profile,
          blocks,
          triesEmptySettings: report.mode === 'mock',
          namedSettings: profile ? settingNamesOf(ownProfile, offered) : [],
          otherVersions: () => findOtherVersions(supplies.catalog, address, offered, ownProfile),
        };
      }),
    files: phase.upgrade?.files ?? files,
    earlier: { invented, refreshes: phase.upgrade?.refreshes ?? false },
    upgrade: phase.upgrade,
    addressOf: applies ? announcements.addressOf : undefined,
    repeat,
    seed: prepared.seed,
  };
  const misfits: MisfitPart[] = [];
  const openMocks = async (rules: readonly MockRule[]): Promise<MockSession> =>
    (await supplies.mockHost()).open({ ...request, rules }).catch((error: unknown) => {
      if (!(error instanceof Misfit)) throw error;
      misfits.push(error.part);
      return openMocks(withoutPart(rules, error.part));
    });
  const mocks = request.providers.length === 0 ? null : await openMocks(prepared.rules);
  misfits.push(...(mocks?.misfits ?? []));
  try {
    const confinement = inCell && {
      ...inCell,
      readable: [
        ...inCell.readable,
        ...(mocks?.folders.readable ?? []),
        ...(sockets ? [sockets, process.execPath] : []),
      ],
      writable: [...inCell.writable, ...(mocks?.folders.writable ?? [])],
    };
    const env = {
      ...cellEnvironment({
        home: copy.home,
        // The sandbox has a private /dev/shm.
        tmpDir: sandbox ? '/dev/shm' : supplies.socketDir('t'),
        path: options.env.PATH,
        threads,
        passed: inputs.passed,
      }),
      ...mocks?.env,
      ...wireProviders(
        providers,
        mocks?.endpoints ?? [],
        release,
        copy.pluginDir,
        sandbox ? 1 : process.pid,
        state !== null,
      ),
      ...(copy.sharedPlace && { PWD: copy.sharedPlace }),
    };
    // bubblewrap sets a PWD of its own.
    const inside = copy.sharedPlace ? ['/usr/bin/env', `PWD=${copy.sharedPlace}`] : [];
    const confined = confinement &&
      mounts && {
        confinement,
        mounts,
        wrapper: [...confine(confinement), ...inside],
        checkLinks: () => refuseEscapingLinks(confinement, copy, snapshot),
      };
    return await work({
      phase,
      binary,
      providers,
      copy,
      mocks,
      misfits,
      secrets: findSecrets(phase, providers, mocks, options.isPrivate ?? false),
      env,
      announcements,
      provisioners,
      sandbox: confined,
    });
  } finally {
    provisioners?.close();
    await mocks?.close();
  }
}

import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { create as createTar } from 'tar';
import { STACK_FILE, UNIT_FILE } from '../../config/units.js';
import type { JobRecord } from '../../model/record.js';
import { bytesOf } from '../../module/files/snapshot.js';
import { varFilesOf } from '../../module/inputs.js';
import { mountAt } from '../../module/mounts.js';
import { variablesOf } from '../../module/variables.js';
import { areNamedFilesEnough } from '../../questions/bundle-trial.js';
import type { BundleContents } from '../../report/commands/repro.js';
import { uniqueBy } from '../../support/collections.js';
import type { JsonObject } from '../../support/json.js';
import { isInside } from '../../support/paths.js';
import { findIgnored, findSecrecy, isUnparsedVarFile, maskFile } from './bundle-files.js';
import { writeBundleMatrix } from './bundle-matrix.js';
import type { WatchedPhase } from './run-verbose.js';

/** What a bundle is about. `entry` joins its scenario in matrix.yml. */
export interface Subject {
  readonly record: JobRecord;
  readonly entry: JsonObject;
  readonly log: string;
  readonly readme: string;
}

/** Packs a plain folder in which tfmatrix gives the same result again. */
export async function packBundle(
  { session, open, logs }: WatchedPhase,
  subject: Subject,
  file: string,
  onListed?: (contents: BundleContents) => void,
): Promise<BundleContents> {
  const { prepared } = open.phase;
  const { scenario, whole } = prepared;
  const rootDir = whole.tree.root.dir;
  const ownVarFiles = varFilesOf(scenario, whole.tree);
  const { named, extent } = prepared.project;
  const snapshot =
    extent === 'named' || (await session.engine.answer(areNamedFilesEnough(subject.record)))
      ? named
      : prepared.project.forBundle(open.sandbox !== null);
  const name = basename(file).replace(/\.(tgz|tar\.gz)$/, '') || 'bundle';
  const staging = session.supplies.newFolder();
  const packed: string[] = [];
  const leftOut: { file: string; why: string }[] = [];
  const pack = (path: string, write: (target: string) => void): void => {
    mkdirSync(dirname(join(staging, name, path)), { recursive: true });
    write(join(staging, name, path));
    packed.push(path);
  };
  const packBytes = (path: string, data: string | Uint8Array, mode = 0o644): void =>
    pack(path, (target) => writeFileSync(target, data, { mode }));

  const remotes = uniqueBy(
    whole.tree.folders.map(({ mount }) => mount).filter(({ source }) => source !== null),
    ({ place }) => place,
  );
  const remoteOf = (place: string) => remotes.find((mount) => mount.place === mountAt(whole.tree, place).place);
  const own = [...snapshot.keys()].filter(
    (place) =>
      !remoteOf(place) && place !== file && (snapshot.get(place)?.kind !== 'folder' || isInside(rootDir, place)),
  );
  // The top folder keeps its name, since modules read it through path.cwd and reach it through `..`.
  const above = dirname(own.reduce((common, place) => commonAncestor(common, place), rootDir));
  const pathOf = (place: string): string => {
    const remote = remoteOf(place);
    return remote
      ? join('vendor', basename(remote.place), relative(remote.place, place))
      : join('module', relative(above, place));
  };

  const ignored = await findIgnored([...own, ...ownVarFiles], session.env);
  // Whoever bundles a folder that is itself ignored, such as a scratch folder, still wants its Terraform files.
  const isNeeded = (place: string): boolean => /\.(tf|tofu)(\.json)?$/.test(place) && ignored.has(dirname(place));
  // A file's name tells how to mask it, but a variable file may have any name.
  const typedName = (place: string): string =>
    ownVarFiles.includes(place) ? `${place}.tfvars${place.endsWith('.json') ? '.json' : ''}` : place;
  const mayPack = async (place: string, bytes: Buffer): Promise<boolean> => {
    const isStray =
      /\.tfvars|\.(bak|backup|orig|old|swp)$|~$/.test(basename(place)) &&
      !named.has(place) &&
      !ownVarFiles.includes(place);
    const why =
      findSecrecy(typedName(place), bytes) ??
      ((await isUnparsedVarFile(typedName(place), bytes)) ? 'it does not parse, so it cannot be masked' : undefined) ??
      (isStray ? 'it may hold values that are not masked' : undefined) ??
      (ignored.has(place) && !isNeeded(place) ? 'ignored by git' : undefined);
    if (why) leftOut.push({ file: relative(prepared.baseDir, place), why });
    return !why;
  };
  const declared = new Set(variablesOf(whole.tree.root).map(({ name }) => name));
  const mask = (place: string, bytes: Buffer): Buffer => maskFile(typedName(place), bytes, open.secrets, declared);
  const placeholders: string[] = [];
  for (const [place, entry] of snapshot) {
    if (entry.kind === 'folder' || entry.kind === 'original' || place === file) continue;
    // A unit is packed as rendered, so that the bundle needs no Terragrunt.
    if (whole.tree.root.unit && [UNIT_FILE, STACK_FILE].includes(relative(rootDir, place))) continue;
    if (entry.kind === 'link') {
      if (entry.hides) continue;
      pack(pathOf(place), (target) => symlinkSync(relative(dirname(pathOf(place)), pathOf(entry.to)) || '.', target));
      continue;
    }
    const bytes = Buffer.from(bytesOf(entry));
    if (await mayPack(place, bytes)) packBytes(pathOf(place), mask(place, bytes), (entry.mode & 0o777) | 0o600);
    else if (
      !remoteOf(place) &&
      !/\.tf(vars)?(\.json)?$/.test(place) &&
      whole.files.some(({ text }) => text.includes(`${basename(place)}"`))
    )
      placeholders.push(relative(rootDir, place));
  }
  const varFiles: string[] = [];
  for (const [index, path] of ownVarFiles.entries()) {
    const bytes = readFileSync(path);
    const target = `vars/${index + 1}.tfvars${path.endsWith('.json') ? '.json' : ''}`;
    if (!(await mayPack(path, bytes))) continue;
    packBytes(target, mask(path, bytes));
    varFiles.push(target);
  }

  const modules = Object.fromEntries(remotes.map(({ source, place }) => [source, pathOf(place)]));
  packBytes(
    'matrix.yml',
    writeBundleMatrix(open, subject.entry, { scenario: pathOf(rootDir), varFiles, modules, placeholders }),
  );
  // Terraform's own log shows values, such as a connection's user, and an encoded one cannot be found in it.
  for (const [log, text] of Object.entries(logs())) {
    if (open.secrets.isEncodedAnywhere())
      leftOut.push({ file: log, why: 'it may hold a secret that the module encodes' });
    else packBytes(join('logs', log), text);
  }
  packBytes(join('logs', 'output.log'), subject.log);
  packBytes('README.md', subject.readme);
  const contents = { file, packed: packed.sort(), leftOut: uniqueBy(leftOut, (item) => item.file) };
  onListed?.(contents);
  mkdirSync(dirname(file), { recursive: true });
  await createTar({ file, cwd: staging, gzip: true, portable: true }, [`./${name}`]);
  return contents;
}

function commonAncestor(dir: string, path: string): string {
  return isInside(dir, path) ? dir : commonAncestor(dirname(dir), path);
}

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { commitAll } from './builds.js';
import type { Contest } from './contests.js';
import { measure } from './measure.js';
import { projectDir, tfmatrix, writeFiles } from './sides.js';

const ROOTS = 100;
const awsModule = join(projectDir, 'bench/aws-module');

/** A repository of roots that each hold the 37 resources of bench/aws-module, with an edit to the first. */
function writeRepository(roots: number): string {
  const files = readdirSync(awsModule).map((name) => [name, readFileSync(join(awsModule, name), 'utf8')] as const);
  const own = Array.from({ length: roots }, (_, index) => [
    ...files.map(([name, text]) => [`live/root${index}/${name}`, text]),
    [`live/root${index}/backend.tf`, `terraform {\n  backend "s3" {\n    key = "root${index}"\n  }\n}\n`],
  ]);
  const dir = writeFiles({ ...Object.fromEntries(own.flat()), '.terraform-version': '1.15.5\n' });
  return writeFiles({ 'live/root0/more.tf': 'resource "terraform_data" "more" {}\n' }, commitAll(dir));
}

export async function checkAmongRoots(): Promise<Contest> {
  const ours = tfmatrix(`check of one root among ${ROOTS}`, writeRepository(ROOTS), ['--no-cache'], 'check');
  const theirs = tfmatrix('that root alone', writeRepository(1), ['--no-cache'], 'check');
  // This caches the binaries, the schema and the provider's answers.
  await measure(theirs.prepare());
  return { targets: [{ ours, theirs, atMost: 1.5 }] };
}

import { cpSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Contest } from './contests.js';
import { checkSameResources, realLoop, testLoop, tfmatrix, warmUp, withoutAnswers, writeFiles } from './sides.js';

const FROM_1_7 = '1.9.8,1.11.2,1.15.5';
const RELEASES = `1.5.7,${FROM_1_7}`;

/** The contests on a checkout of an AWS module that needs no cloud to plan with these inputs. */
export async function onPublicModule(checkout: string, varFile: string): Promise<Contest> {
  const [name, inputs] = [basename(resolve(checkout)), readFileSync(varFile, 'utf8')];
  const calls = Array.from({ length: 10 }, (_, index) => `module "m${index}" {\nsource = "./m"\n${inputs}}\n`);
  const [baseDir, tenfoldDir] = [writeFiles({ 'terraform.tfvars': inputs }), writeFiles({ 'main.tf': calls.join('') })];
  for (const dir of [baseDir, join(tenfoldDir, 'm')])
    cpSync(checkout, dir, { recursive: true, filter: (path) => basename(path) !== '.git' });
  const flags = (releases: string): string[] => [
    '.',
    '--terraform',
    releases,
    '--provider',
    'aws=5.100.0',
    '--no-cache',
  ];
  const [plan, tenfold, apply, applyFrom17] = [
    tfmatrix(`${name} on 4 releases`, baseDir, flags(RELEASES)),
    tfmatrix('ten calls of it', tenfoldDir, flags(RELEASES)),
    tfmatrix(`${name} with --apply`, baseDir, [...flags(RELEASES), '--apply']),
    tfmatrix('the same on 3 releases from 1.7', baseDir, [...flags(FROM_1_7), '--apply']),
  ];
  const report = warmUp(plan);
  warmUp(apply);
  if (warmUp(tenfold).cells[0]?.resources !== 10 * (report.cells[0]?.resources ?? 0))
    throw new Error('ten calls do not plan ten times the resources');
  const loop = realLoop(report, baseDir);
  return {
    targets: [
      { ours: plan, theirs: loop, faster: 21, ownShare: 0.15 },
      { ours: apply, theirs: loop, faster: 3 },
      { ours: applyFrom17, theirs: await testLoop(warmUp(applyFrom17), baseDir, 'apply'), faster: 3.5 },
      {
        ours: { ...withoutAnswers(plan), name: 'a first run, with no schema or answer cached' },
        theirs: plan,
        atMost: 2.5,
      },
      { ours: tenfold, theirs: plan, cpuAtMost: 11, ownMegabytes: 400 },
    ],
    check: (side, dir) => side === loop && checkSameResources(report, dir),
  };
}

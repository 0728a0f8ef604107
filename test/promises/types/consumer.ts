// Compiled, never run: a program that follows the manual of 08f4655.
import {
  applyPinEdits,
  bisect,
  type Cell,
  findCacheDir,
  findPin,
  listCache,
  listCells,
  mergeReports,
  type Probe,
  planPinChange,
  type Report,
  type RunEvent,
  readReport,
  renderTerminal,
  repro,
  reproUpgrade,
  run,
  Trouble,
  type Upgrade,
  upgrade,
} from 'tfmatrix';

function describeEvent(event: RunEvent): string {
  if (event.type === 'cell') return describeCell(event.cell);
  return event.type === 'step' ? event.step : event.type;
}

function describeCell({ id, status, reason, tests = [], coverage }: Cell): string {
  return [id, status, reason?.code, tests.map((test) => test.status), coverage?.planned].join(' ');
}

function describeProbe(probe: Probe): string {
  return `${probe.asks} ${probe.of} ${describeCell(probe)}`;
}

function describeUpgrade({ status, to, changes, breaks }: Upgrade): string {
  return [status, to.terraform, changes.map(({ address }) => address), breaks.map(({ kind }) => kind)].join(' ');
}

export async function check(log: (line: string) => void): Promise<number> {
  const baseline: Report = readReport('last.json');
  const { resolved } = await listCells({ changed: 'main' });
  const report = await run({
    terraform: ['latest'],
    apply: true,
    test: true,
    probes: true,
    sandbox: 'require',
    failOn: ['warnings', 'changes'],
    shard: { index: 1, total: 2 },
    resolved,
    baseline,
    onlyNew: true,
    onEvent: (event) => log(describeEvent(event)),
  });
  for (const probe of report.probes ?? []) log(describeProbe(probe));

  const upgraded = await upgrade({
    dirs: ['.'],
    from: 'ref=last-tag',
    via: [{ terraform: '1.5' }],
    to: ['aws=latest'],
  });
  for (const one of upgraded.upgrades ?? []) log(describeUpgrade(one));
  log(renderTerminal(mergeReports([report, upgraded], { baseline }), { columns: 80, color: false, allPins: true }));

  log((await bisect({ target: '.', good: '1.5.7', bad: '1.10.0' })).to);
  log(describeCell((await repro({ target: '.', release: '1.10.0', bundle: 'bug.tgz' })).cell));
  log(`${(await reproUpgrade({ target: '.', from: 'terraform=1.5.7' })).report.exitCode}`);
  log(`${listCache(await findCacheDir({})).entries.length}`);

  const change = planPinChange(await findPin({ target: '.' }));
  if (!change) throw new Trouble('unavailable', 'no pin');
  applyPinEdits(change.edits);
  return report.exitCode;
}

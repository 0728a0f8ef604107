import { type Command, Option } from 'commander';
import { type Flags, withExamples, withFlags } from './flags.js';

interface PruneFlags extends Flags {
  readonly all?: boolean;
  readonly olderThan: string;
  readonly maxSize?: string;
}

export function addCache(program: Command): void {
  const cache = program.command('cache').description('list, verify or prune downloads and cached results');
  withExamples(cache, ['cache ls', 'cache verify', 'cache prune --older-than 7', 'cache prune --max-size 3GB']);
  const add = (name: string, description: string, ...examples: string[]): Command =>
    withExamples(withFlags(cache.command(name).description(description), ['config', 'cacheDir']), [
      `cache ${name}`,
      ...examples,
    ]);

  add('ls', 'list what the cache holds').action(async (flags: Flags) => {
    const { dir, listCache, renderCacheListing, sizeLimitOf } = await open(flags);
    process.stdout.write(renderCacheListing(listCache(dir), sizeLimitOf(process.env)));
  });

  add('verify', 'check each download, and remove damaged ones').action(async (flags: Flags) => {
    const { dir, verifyCache, renderCacheCheck } = await open(flags);
    const check = await verifyCache(dir);
    process.stdout.write(renderCacheCheck(check));
    process.exitCode = check.removed.length > 0 ? 1 : 0;
  });

  add(
    'prune',
    'remove what has not been used lately, or does not fit',
    'cache prune --max-size 3GB',
    'cache prune --all',
  )
    .option('--older-than <days>', 'remove what has been unused this long', '30')
    .option('--max-size <size>', 'the size limit; default: TFMATRIX_CACHE_MAX, else 10GB')
    .addOption(new Option('--all', 'remove everything').conflicts(['olderThan', 'maxSize']))
    .action(async (flags: PruneFlags, command: Command) => {
      if (!/^\d+(\.\d+)?$/.test(flags.olderThan)) command.error('error: --older-than takes a number of days');
      const { dir, pruneCache, renderCachePruning, parseSize, sizeLimitOf } = await open(flags);
      const maxBytes = flags.maxSize === undefined ? sizeLimitOf(process.env) : parseSize(flags.maxSize, '--max-size');
      const pruning = await pruneCache(dir, { olderThanDays: flags.all ? null : Number(flags.olderThan), maxBytes });
      process.stdout.write(renderCachePruning(pruning, maxBytes));
    });
}

type Tools = typeof import('../install/maintenance.js') &
  typeof import('../install/store/size-limit.js') &
  typeof import('../report/commands/cache.js');

async function open({ config, cacheDir }: Flags): Promise<Tools & { dir: string }> {
  const { findCacheDir } = await import('../commands/cache.js');
  const dir = await findCacheDir({ config: config || undefined, cacheDir });
  return {
    dir,
    ...(await import('../install/maintenance.js')),
    ...(await import('../install/store/size-limit.js')),
    ...(await import('../report/commands/cache.js')),
  };
}

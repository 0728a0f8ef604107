import { resolve } from 'node:path';
import { constantOf } from '../hcl/query.js';
import { scanExpression } from '../hcl/scan.js';
import type { Environment } from '../support/environment.js';
import { statOf } from '../support/files.js';
import { type Json, leavesOf } from '../support/json.js';
import { isInside } from '../support/paths.js';
import { repositoryOf } from '../support/repository.js';
import { realPaths } from '../support/sandbox.js';
import type { Scenario } from './matrix.js';

/**
 * The files and folders that the caller named, which the sandbox shows: variable files, folders under `modules`, and
 * values that are paths. Where matrix.yml is not trusted its `vars` name nothing. Nor does a path in the repository,
 * since it may be a symlink.
 */
export function findNamedPaths(scenario: Scenario, env: Environment, isTrusted: boolean): string[] {
  const { dir, vars, flagVars, varFiles, modules } = scenario;
  const typed = [...Object.values(flagVars), ...scenario.env.flatMap((name) => env[name] ?? [])];
  const values = leavesOf([typed, typed.map(readConstant), isTrusted ? vars : null]);
  const repository = repositoryOf(dir) ?? dir;
  const paths = [...varFiles, ...Object.values(modules), ...values.map((value) => resolve(dir, value))]
    .filter((path) => isTrusted || !isInside(repository, path))
    .filter(isPlainPath);
  return [...new Set([...paths, ...realPaths(paths)])];
}

/** A list or a map, as `-var` takes one. */
function readConstant(text: string): Json {
  const expression = scanExpression(text);
  return (expression && constantOf(expression)) ?? null;
}

/** A value such as "/" or "/dev/sda1" is about the cloud, and not about this machine. */
function isPlainPath(path: string): boolean {
  const stats = /^\/((dev|proc|sys)(\/|$)|$)/.test(path) ? undefined : statOf(path);
  return stats !== undefined && (stats.isFile() || stats.isDirectory());
}

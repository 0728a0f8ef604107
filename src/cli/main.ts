#!/usr/bin/env node
// Starts the bundle of program.ts from the bytecode that the build left beside it. Compiling is a sixth of a cached run.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';

const require = createRequire(import.meta.url);
const chunks = new Map<string, { exports: unknown }>();

function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  if (!chunks.has(name)) {
    const [module, filename] = [{ exports: {} }, fileURLToPath(new URL(`../bundle/${name}`, import.meta.url))];
    const bytecode = `${filename}.${process.version}-${process.platform}-${process.arch}`;
    const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
    const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
    chunks.set(name, module);
    script.runInThisContext()(module, module.exports, load, filename, (id: string) => import(id));
  }
  return chunks.get(name)?.exports;
}

load('./program.cjs');

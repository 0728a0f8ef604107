import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { projectDir } from '../helpers/environment.js';

const read = (path) => readFileSync(join(projectDir, path), 'utf8');

test('no expression is pasted into a shell script of the action', () => {
  const scripts = parse(read('action.yml')).runs.steps.flatMap((step) => step.run ?? []);
  expect(scripts.length).toBeGreaterThan(0);
  for (const script of scripts) expect(script).not.toContain('${{');
});

test('the docs name every input and output of the action', () => {
  const { inputs, outputs } = parse(read('action.yml'));
  for (const name of Object.keys({ ...inputs, ...outputs })) expect(read('docs/ci.md')).toContain(`\`${name}\``);
});

test('the GitLab job prunes its cache, whatever the verdict', () => {
  expect(parse(read('docs/gitlab-ci.yml')).tfmatrix.after_script.at(-1)).toMatch(/^tfmatrix cache prune /);
});

test('the GitLab job publishes the JUnit file that it writes', () => {
  const { script, artifacts } = parse(read('docs/gitlab-ci.yml')).tfmatrix;
  expect(script[0]).toContain(`--junit ${artifacts.reports.junit}`);
});

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { projectDir } from './helpers/environment.js';

const PAGES = ['README.md', ...readdirSync(join(projectDir, 'docs')).map((name) => `docs/${name}`)].filter((path) =>
  path.endsWith('.md'),
);
const read = (path) => readFileSync(join(projectDir, path), 'utf8');
const anchorsOf = (path) =>
  [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every link of the manual leads somewhere', () => {
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(projectDir, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test('the files that the architecture page follows are there', () => {
  const paths = [...read('docs/architecture.md').matchAll(/`(\w+\/[\w/-]+\.ts)`/g)].map(([, path]) => path);
  expect([paths.length > 9, paths.filter((path) => !existsSync(join(projectDir, 'src', path)))]).toEqual([true, []]);
});

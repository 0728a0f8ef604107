import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isTerragruntFile } from '../config/units.js';
import { encodeHcl, type SourceFile } from '../hcl/read.js';
import { namesIn } from '../support/disk.js';
import { Trouble } from '../support/errors.js';
import { isInside } from '../support/paths.js';
import { PRIVATE_FOLDER } from '../support/repository.js';
import { LEFTOVER, scanProject } from './project-files.js';
import { lineBeforeRewrite, rewriteForRendering } from './rewrite.js';

/**
 * The project as Terragrunt gets to see it, at `prefix` plus its own path: rewritten copies of the Terragrunt files,
 * and links to everything else. Its methods take the paths of the project.
 */
export class Mirror {
  readonly project: string;
  readonly prefix: string;
  readonly hidden: readonly string[];
  /** The Terragrunt files as the user wrote them, by path, with those of generated stacks. */
  readonly files = new Map<string, SourceFile>();
  readonly #opened = new Set<string>();

  constructor(project: string, prefix: string) {
    this.project = project;
    this.prefix = prefix;
    const { files, hidden } = scanProject(project);
    this.hidden = hidden;
    this.#open(project);
    for (const file of files) this.writeTerragruntFile(file.path, file);
    if (existsSync(join(project, '.git'))) this.#addEmptyRepository();
  }

  placeOf(path: string): string {
    return join(this.prefix, path);
  }

  /** Turns the paths in a text back into the project's. */
  restore(text: string): string {
    return text.replaceAll(`${this.prefix}/`, '/');
  }

  /** The user's `file:line` for a place in the mirror. */
  locate(place: string, line: number): string {
    const path = this.restore(place);
    const file = this.files.get(path);
    return `${path}:${file ? lineBeforeRewrite(file, line) : line}`;
  }

  writeTerragruntFile(path: string, file: SourceFile): void {
    this.files.set(path, { ...file, path });
    this.write(path, encodeHcl(file, rewriteForRendering(file)));
  }

  /** Never writes through a link. */
  write(path: string, content: Uint8Array | string, mode = 0o644): void {
    this.#open(dirname(path));
    rmSync(this.placeOf(path), { force: true, recursive: true });
    writeFileSync(this.placeOf(path), content, { flag: 'wx', mode });
  }

  /** Makes a folder one of our own, with links to what the project has in it. */
  #open(dir: string): void {
    if (this.#opened.has(dir)) return;
    if (!isInside(this.project, dir)) throw new Trouble('sandbox', `${dir} lies outside the repository`);
    if (dir !== this.project) this.#open(dirname(dir));
    rmSync(this.placeOf(dir), { force: true });
    mkdirSync(this.placeOf(dir), { recursive: true, mode: 0o700 });
    this.#opened.add(dir);
    if (
      dir
        .slice(this.project.length)
        .split('/')
        .some((name) => LEFTOVER.test(name))
    )
      return;
    for (const name of namesIn(dir).filter((some) => !LEFTOVER.test(some) && !PRIVATE_FOLDER.test(some)))
      symlinkSync(this.#targetOf(join(dir, name)), this.placeOf(join(dir, name)));
  }

  /** A link within the project must lead to the rewritten files too. */
  #targetOf(path: string): string {
    const isLink = lstatSync(path).isSymbolicLink() && existsSync(path) && !isTerragruntFile(basename(path));
    const real = isLink ? realpathSync(path) : undefined;
    return real !== undefined && isInside(this.project, real) ? this.placeOf(real) : path;
  }

  /** `get_repo_root()` asks git. The real repository may hold a token. */
  #addEmptyRepository(): void {
    const dir = this.placeOf(join(this.project, '.git'));
    for (const name of ['objects', 'refs']) mkdirSync(join(dir, name), { recursive: true });
    writeFileSync(join(dir, 'HEAD'), 'ref: refs/heads/main\n');
  }
}

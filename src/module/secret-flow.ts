import { allAttributes, attributeOf, blocksOf, leavesOf } from '../hcl/query.js';
import type { Attribute, Block } from '../hcl/syntax.js';
import { remember } from '../support/collections.js';
import { endsInSecret } from '../support/secrets.js';
import { findDeclaration, locateAddress } from './locate.js';
import { type DataFlow, itemsOf, providerArguments, traceData, withOverrides } from './trace.js';
import { type BlockSite, calleeOf, type ModuleFolder, type ModuleTree, sitesOf } from './tree.js';

/** What is secret, besides what the module's code marks. */
export interface KnownSecrets {
  readonly values: ReadonlySet<string>;
  /** The resources come from a state of the user's, so whatever is read from one is secret. */
  readonly isStateSecret?: boolean;
  /** Whether an expression reads a file whose content is a secret. */
  readsSecretFile(text: string): boolean;
  /** Whether a variable of the root module holds a secret. */
  isSecretVariable(name: string): boolean;
  /** The attributes of a resource or data source, at any depth, that its schema marks sensitive. */
  sensitiveNamesOf(block: Block): readonly string[];
}

type Read = DataFlow['reads'][number];

/** A flow with a secret in it. */
interface Reach extends DataFlow {
  /** The reads that give a secret. */
  readonly sources: readonly Read[];
  /** Whether one of its secrets is one that Terraform does not know of. */
  readonly hasUnmarkedSource: boolean;
}

const MARKS = /(?<!\w)sensitive\s*\(/;
const UNMARKS = /\bnonsensitive\s*\(/;
const CALLS_FUNCTION = /\w\s*\(/;
const READS_FILE = /\b(?:template)?file\w*\s*\(/;
const LOCAL_FILE = /^local_(sensitive_)?file$/;
const FILE_WRITER = /^(local_(sensitive_)?file|archive_file|template_dir)$/;
const UPLOADED = /^(source|scripts?)$/;
const NOT_RECORDED = /^(environment|interpreter|working_dir)$/;

/**
 * Tells from a module's code where secrets flow, whatever functions they pass through. Terraform's own marks are not
 * enough: plans lack them before 0.15, a provisioner gets its arguments without them, and `nonsensitive` and providers
 * drop them. Where the code cannot be followed, the answer is that a secret flows.
 */
export class SecretFlow {
  readonly #tree: ModuleTree;
  readonly #known: KnownSecrets;
  /** The arguments that no secret reaches. Later traces stop at them. */
  readonly #clean = new Set<Attribute>();
  readonly #reaches = new Map<Attribute, Reach | undefined>();
  readonly #paths = new Map<string, string[][]>();
  readonly #keys = new Map<string, boolean>();
  /** Whether a resource writes a secret to a file, from where an upload or `file` may read it. */
  readonly #writesSecretFile: boolean = false;

  constructor(tree: ModuleTree, known: KnownSecrets) {
    this.#tree = tree;
    this.#known = known;
    this.#writesSecretFile = tree.folders
      .flatMap((folder) => sitesOf(folder, 'resource', 'data'))
      .filter(({ block }) => FILE_WRITER.test(block.labels[0] ?? ''))
      .some(
        (site) =>
          providerArguments(site).some(({ name }) => this.#isMarked(site, name)) ||
          this.reaches(site, providerArguments(site)),
      );
    // Those traces did not know of such a file yet.
    this.#clean.clear();
    this.#reaches.clear();
  }

  reaches(site: BlockSite, attributes: readonly Attribute[]): boolean {
    return attributes.some((attribute) => this.#reachOf(site, attribute));
  }

  /** Whether a secret reaches any argument of a provisioner or its connection, or one of those that we record. */
  reachesProvisioner(site: BlockSite, provisioner: Block, which: 'all' | 'recorded'): boolean {
    const connection = [...withOverrides(site), provisioner]
      .flatMap((block) => blocksOf(block, 'connection'))
      .flatMap(allAttributes);
    const { attributes, labels } = provisioner;
    const recorded = [
      ...attributes.filter(({ name }) => !NOT_RECORDED.test(name)),
      ...connection.filter(({ name }) => name === 'user' && labels[0] !== 'local-exec'),
    ];
    if (this.#writesSecretFile && attributes.some(({ name }) => UPLOADED.test(name))) return true;
    return this.reaches(site, which === 'all' ? [...attributes, ...connection] : recorded);
  }

  /**
   * The secret parts of a resource or of `output.NAME`, by its address with no keys. With `hasMarks`, only those that
   * Terraform may have left unmarked.
   */
  secretPathsOf(address: string, hasMarks: boolean): string[][] {
    return remember(this.#paths, `${address} ${hasMarks}`, () => {
      const site = locateAddress(this.#tree, address)?.site;
      // A resource of a module that could not be scanned. Other unknown addresses are not the module's.
      if (!site) return address.startsWith('module.') && !hasMarks ? [[]] : [];
      const isSecret = (attribute: Attribute): boolean =>
        hasMarks ? this.#losesMark(site, attribute) : this.reaches(site, [attribute]);
      const pathsOf = (attribute: Attribute): string[][] => {
        if (!isSecret(attribute)) return [];
        const inner = itemsOf(attribute.value)?.flatMap(pathsOf) ?? [[]];
        return inner.map((path) => [attribute.name, ...path]);
      };
      const blocks = withOverrides(site);
      if (site.block.type === 'output')
        return blocks
          .flatMap((block) => attributeOf(block, 'value') ?? [])
          .flatMap(pathsOf)
          .map((path) => path.slice(1));
      const given = new Set(providerArguments(site));
      return blocks.flatMap(({ attributes, blocks: nested }) => [
        ...attributes.filter((attribute) => given.has(attribute)).flatMap(pathsOf),
        ...nested
          .filter((block) => allAttributes(block).some((attribute) => given.has(attribute) && isSecret(attribute)))
          .map(({ type, labels }) => [labels[0] ?? type]),
      ]);
    });
  }

  /**
   * Whether the keys of a resource, or of a module above it, may be made from a secret. Terraform refuses a key that
   * has its mark.
   */
  reachesKeys(address: string): boolean {
    return remember(this.#keys, address, () => {
      let folder: ModuleFolder | undefined = this.#tree.root;
      for (let steps = address.split('.'); folder && steps.length > 0; steps = steps.slice(2)) {
        const site = findDeclaration(folder, steps)?.site;
        const loops = site ? withOverrides(site).flatMap((block) => attributeOf(block, 'for_each') ?? []) : [];
        if (site && loops.some((loop) => !itemsOf(loop.value) && this.#losesMark(site, loop))) return true;
        const call: ModuleFolder['calls'][number] | undefined = folder.calls.find(({ name }) => name === steps[1]);
        folder = steps[0] === 'module' && call ? calleeOf(call) : undefined;
      }
      return false;
    });
  }

  /**
   * Whether one of these arguments may hold a secret in a form that a search for its text would miss. `isOurs` tells
   * the values that tfmatrix generated or mocked, which are no secret of the user's.
   */
  reachesEncoded(site: BlockSite, attributes: readonly Attribute[], isOurs: (site: BlockSite) => boolean): boolean {
    return attributes.some((attribute) => {
      const reach = this.#reachOf(site, attribute);
      if (!reach) return false;
      if (!this.#holdsRealSecret(reach, isOurs)) return false;
      const { expressions, reads } = reach;
      return (
        expressions.some(
          (some) => CALLS_FUNCTION.test(some.attribute.value.text) && this.reaches(some.site, [some.attribute]),
        ) || reads.some((read) => this.#isComputedFromSecret(read))
      );
    });
  }

  #holdsRealSecret({ sources, expressions, reads, isComplete }: Reach, isOurs: (site: BlockSite) => boolean): boolean {
    if (expressions.some(({ attribute }) => this.#isWritten(attribute))) return true;
    // A sensitive variable of a child module, or an output, only hands a value on.
    const isOrigin = ({ site: { folder, block } }: Read): boolean =>
      block.type === 'variable' ? folder === this.#tree.root : block.type !== 'output';
    const secretOrigins = sources.filter(isOrigin);
    const origins = secretOrigins.length > 0 ? secretOrigins : reads.filter(isOrigin);
    if (sources.length === 0 && !isComplete) return false;
    const marksFile = expressions.some(
      ({ attribute: { value } }) => MARKS.test(value.text) && READS_FILE.test(value.text),
    );
    return marksFile || origins.length === 0 || origins.some(({ site }) => !isOurs(site));
  }

  /** Whether a secret may reach an argument without Terraform's mark. */
  #losesMark(site: BlockSite, attribute: Attribute): boolean {
    const reach = this.#reachOf(site, attribute);
    if (!reach) return false;
    return (
      reach.hasUnmarkedSource ||
      reach.expressions.some(
        (some) => UNMARKS.test(some.attribute.value.text) && this.reaches(some.site, [some.attribute]),
      ) ||
      reach.reads.some((read) => this.#isComputedFromSecret(read))
    );
  }

  #isComputedFromSecret({ site, isComputed }: Read): boolean {
    return isComputed && this.reaches(site, providerArguments(site));
  }

  #reachOf(site: BlockSite, attribute: Attribute): Reach | undefined {
    return remember(this.#reaches, attribute, () => {
      const flow = traceData(this.#tree, site, [attribute], this.#clean);
      const { expressions, reads, isComplete } = flow;
      const marked = reads.filter((read) => this.#isMarkedSource(read));
      const unmarked = reads.filter((read) => !marked.includes(read) && this.#isUnmarkedSource(read));
      const texts = expressions.map((some) => some.attribute.value.text);
      const readsWriter = reads.some(({ site: { block } }) => FILE_WRITER.test(block.labels[0] ?? ''));
      const hasUnmarkedSource =
        !isComplete ||
        unmarked.length > 0 ||
        expressions.some((some) => some.attribute.name !== 'default' && this.#isWritten(some.attribute)) ||
        (this.#writesSecretFile && readsWriter && texts.some((text) => READS_FILE.test(text)));
      const isSecret =
        hasUnmarkedSource ||
        marked.length > 0 ||
        texts.some((text) => MARKS.test(text)) ||
        expressions.some((some) => this.#isWritten(some.attribute));
      if (isSecret) return { ...flow, sources: [...marked, ...unmarked], hasUnmarkedSource };
      // A file's name is no secret, but a later trace has to see that it was read from the resource that writes it.
      if (!readsWriter) for (const some of expressions) this.#clean.add(some.attribute);
      return undefined;
    });
  }

  /** Whether the code itself spells out a secret there, or the name of a file that holds one. */
  #isWritten({ value }: Attribute): boolean {
    if (READS_FILE.test(value.text) && this.#known.readsSecretFile(value.text)) return true;
    return leavesOf(value).some(
      (leaf) => leaf.kind === 'literal' && typeof leaf.value === 'string' && this.#known.values.has(leaf.value),
    );
  }

  #isMarkedSource({ site, path }: Read): boolean {
    const { type } = site.block;
    if (type === 'variable' || type === 'output')
      return withOverrides(site)
        .flatMap(({ attributes }) => attributes)
        .some(({ name, value }) => /^(sensitive|ephemeral)$/.test(name) && !/^"?false"?$/.test(value.text));
    if (type === 'ephemeral') return true;
    return path.length === 0
      ? this.#known.sensitiveNamesOf(site.block).length > 0
      : path.some((name) => this.#isMarked(site, name));
  }

  #isMarked({ block }: BlockSite, name: string): boolean {
    return this.#known.sensitiveNamesOf(block).includes(name);
  }

  #isUnmarkedSource({ site: { folder, block }, path, isComputed }: Read): boolean {
    const [name = ''] = block.labels;
    if (block.type === 'variable') return folder === this.#tree.root && this.#known.isSecretVariable(name);
    if (block.type === 'data' && LOCAL_FILE.test(name) && this.#writesSecretFile) return true;
    if (block.type === 'resource' && this.#known.isStateSecret) return true;
    return isComputed && path.some(endsInSecret);
  }
}

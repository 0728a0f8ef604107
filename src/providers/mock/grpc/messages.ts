import type { ProviderError } from '../real/configured.js';
import { defineMessage } from './proto.js';

// The parts of plugin protocols 5 and 6 that the mock reads or writes. The numbers are the same on both unless noted.

export type GrpcProtocol = 5 | 6;

export const DynamicValue = defineMessage({ msgpack: [1, 'bytes'] });
export const MapEntry = defineMessage({ key: [1, 'string'], value: [2, 'bytes'] });

export const SchemaResponse = defineMessage({
  provider: [1, 'bytes'],
  resource: [2, 'bytes[]'],
  data: [3, 'bytes[]'],
  diagnostics: [4, 'bytes[]'],
  providerMeta: [5, 'bytes'],
  capabilities: [6, 'bytes'],
  functions: [7, 'bytes[]'],
  ephemeral: [8, 'bytes[]'],
  lists: [9, 'bytes[]'],
  actions: [11, 'bytes[]'],
});
export const Capabilities = defineMessage({ schemaOptional: [2, 'bool'], moves: [3, 'bool'] });
export const Diagnostic = defineMessage({
  severity: [1, 'uint32'],
  summary: [2, 'string'],
  detail: [3, 'string'],
  attribute: [4, 'bytes'],
});
/** A diagnostic's severity. */
export const ERROR = 1;
export const Schema = defineMessage({ block: [2, 'bytes'] });
export const Block = defineMessage({ version: [1, 'uint32'], attributes: [2, 'bytes[]'], blocks: [3, 'bytes[]'] });
export const NestedBlock = defineMessage({ name: [1, 'string'], block: [2, 'bytes'], nesting: [3, 'uint32'] });
export const NestedObject = defineMessage({ attributes: [1, 'bytes[]'], nesting: [3, 'uint32'] });

const ATTRIBUTE = {
  name: [1, 'string'],
  type: [2, 'bytes'],
  optional: [5, 'bool'],
  computed: [6, 'bool'],
  sensitive: [7, 'bool'],
} as const;
export const Attribute5 = defineMessage({ ...ATTRIBUTE, writeOnly: [10, 'bool'] });
export const Attribute6 = defineMessage({ ...ATTRIBUTE, nested: [10, 'bytes'], writeOnly: [11, 'bool'] });

export const FunctionSignature = defineMessage({ variadic: [2, 'bytes'], returns: [3, 'bytes'] });
export const Parameter = defineMessage({
  name: [1, 'string'],
  type: [2, 'bytes'],
  allowNull: [3, 'bool'],
  allowUnknown: [4, 'bool'],
});
export const Return = defineMessage({ type: [1, 'bytes'] });
export const IdentitySchema = defineMessage({ attributes: [2, 'bytes[]'] });
export const IdentityAttribute = defineMessage({ name: [1, 'string'], type: [2, 'bytes'], optional: [4, 'bool'] });
/** The answer to GetFunctions and to GetResourceIdentitySchemas. */
export const EntriesResponse = defineMessage({ entries: [1, 'bytes[]'] });

export const ConfigureRequest = defineMessage({ version: [1, 'string'], config: [2, 'bytes'] });
export const ConfigureResponse = defineMessage({ diagnostics: [1, 'bytes[]'] });

/** The request and the answer of PrepareProviderConfig and ValidateProviderConfig. */
export const SettingsMessage = defineMessage({ config: [1, 'bytes'], diagnostics: [2, 'bytes[]'] });
/** The answer to the validation of any block but the provider's own. */
export const ValidateResponse = defineMessage({ diagnostics: [1, 'bytes[]'] });

/** Any request about one type or function. */
export const Named = defineMessage({ name: [1, 'string'] });
/** A request to read a data source or to open an ephemeral resource. */
export const ConfigRequest = defineMessage({ type: [1, 'string'], config: [2, 'bytes'] });
/** The answer to ReadDataSource, CallFunction and UpgradeResourceState. */
export const ValueResponse = defineMessage({ value: [1, 'bytes'], diagnostics: [2, 'bytes[]'] });
export const OpenResponse = defineMessage({ diagnostics: [1, 'bytes[]'], value: [3, 'bytes'] });

export const PlanRequest = defineMessage({
  type: [1, 'string'],
  prior: [2, 'bytes'],
  proposed: [3, 'bytes'],
  config: [4, 'bytes'],
  private: [5, 'bytes'],
  identity: [8, 'bytes'],
});
export const PlanResponse = defineMessage({
  planned: [1, 'bytes'],
  replacing: [2, 'bytes[]'],
  private: [3, 'bytes'],
  diagnostics: [4, 'bytes[]'],
  legacy: [5, 'bool'],
  identity: [7, 'bytes'],
});
const AttributePath = defineMessage({ steps: [1, 'bytes[]'] });

/** The path in `replacing` for a top-level attribute. */
export function pathTo(name: string): Uint8Array {
  return AttributePath.encode({ steps: [Named.encode({ name })] });
}

/** The top-level attribute of a path in `replacing`. */
export function firstNameOf(path: Uint8Array): string {
  const [step] = AttributePath.decode(path).steps;
  return step ? Named.decode(step).name : '';
}

export const ApplyRequest = defineMessage({
  type: [1, 'string'],
  prior: [2, 'bytes'],
  planned: [3, 'bytes'],
  config: [4, 'bytes'],
  private: [5, 'bytes'],
  meta: [6, 'bytes'],
  identity: [7, 'bytes'],
});
export const ApplyResponse = defineMessage({
  state: [1, 'bytes'],
  private: [2, 'bytes'],
  diagnostics: [3, 'bytes[]'],
  legacy: [4, 'bool'],
  identity: [5, 'bytes'],
});
/** A request to read a stored state or identity. */
export const UpgradeRequest = defineMessage({ type: [1, 'string'], version: [2, 'uint32'], raw: [3, 'bytes'] });
export const MoveRequest = defineMessage({ source: [2, 'string'], target: [5, 'string'] });
export const MoveResponse = defineMessage({ state: [1, 'bytes'], diagnostics: [2, 'bytes[]'], private: [3, 'bytes'] });
export const RawState = defineMessage({ json: [1, 'bytes'], flatmap: [2, 'bytes[]'] });
export const JsonValue = defineMessage({ json: [2, 'bytes'] });
/** The last event of an action. */
export const ActionEvent = defineMessage({ completed: [2, 'bytes'] });

export const ImportRequest = defineMessage({ type: [1, 'string'], id: [2, 'string'], identity: [4, 'bytes'] });
export const ImportedResource = defineMessage({
  type: [1, 'string'],
  state: [2, 'bytes'],
  private: [3, 'bytes'],
  identity: [4, 'bytes'],
});
export const ImportResponse = defineMessage({ resources: [1, 'bytes[]'] });
export const ReadRequest = defineMessage({ state: [2, 'bytes'], private: [3, 'bytes'], identity: [6, 'bytes'] });
export const ReadResponse = defineMessage({ state: [1, 'bytes'], private: [3, 'bytes'], identity: [5, 'bytes'] });

export function errorsOf({ diagnostics }: { readonly diagnostics: readonly Uint8Array[] }): ProviderError[] {
  return diagnostics
    .map(Diagnostic.decode)
    .flatMap(({ severity, summary, detail }) => (severity === ERROR ? { summary, detail } : []));
}

import type { ResultCache } from '../execution/result-cache.js';
import { readCachedSchema } from '../providers/mock/grpc/real-schema.js';
import { createAnswerCache } from '../providers/mock/real/answer-cache.js';
import { countUnknownNames } from '../providers/mock/unknown-names.js';
import type { SchemasRequest } from '../questions/question.js';
import type { EngineContext } from './context.js';
import type { PhaseContext } from './records/phase-context.js';

/**
 * For each version whose schema is cached: how many of the names in a phase's code it lacks. The same code gets the same
 * answer on a later night, although more schemas are cached by then. So its search makes the same runs, all of them cached.
 */
export async function compareCachedSchemas(
  { phase, provider, versions }: SchemasRequest,
  { providers, view }: PhaseContext,
  { catalog, cacheDir, reuse }: EngineContext,
  cache: ResultCache,
): Promise<Record<string, number>> {
  const required = providers.find((some) => some.required.name === provider)?.required;
  if (!required) return {};
  const question = JSON.stringify([phase.digest, required.address, versions]);
  const earlier = reuse ? cache.loadCounts(question) : undefined;
  if (earlier) return earlier;

  const answers = createAnswerCache(cacheDir).plain;
  const counts: Record<string, number> = {};
  // One at a time, since a large provider's schema takes tens of megabytes.
  for (const version of versions) {
    const sha256 = catalog.hashOfProvider(required.address, version);
    const schema = sha256 && (await readCachedSchema(answers, sha256));
    if (schema) counts[version] = countUnknownNames(schema, required.blocks, view.files);
  }
  cache.saveCounts(question, counts);
  return counts;
}

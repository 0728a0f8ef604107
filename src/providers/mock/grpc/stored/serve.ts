import { OTHER_STORED } from '../../../../model/names.js';
import { groupBy, mapValues } from '../../../../support/collections.js';
import type { WireObject } from '../../../../support/wire/cty-msgpack.js';
import type { Instance } from '../../lifecycle.js';
import { blockType, labelOfBlock } from '../../schema.js';
import type { MockRequest } from '../../types.js';
import { providerCallOf } from '../calls.js';
import type { ProviderClient } from '../client.js';
import { pack, unpackObject } from '../dynamic-value.js';
import * as messages from '../messages.js';
import { IMPORTED, type ResourceCalls } from '../resources.js';
import { blockOf, type SchemaSource } from '../schema-source.js';
import { canonicalText } from './compare.js';
import { findAddedDefaults } from './defaults.js';
import { type PlanAnswer, type PlannedObject, planOtherwise } from './experiment.js';
import { isIgnored } from './ignored.js';
import { type Origin, packOrigin, unpackOrigin, updateOrigin } from './origin.js';
import { propose } from './other-plan.js';
import { listSettings } from './settings.js';

type PlanRequest = ReturnType<typeof messages.PlanRequest.decode>;

/**
 * Adds what an upgrade needs to a resource's calls. An apply notes which values we mocked, and a plan records those
 * that its action depends on. In a run with other stored values, Terraform gets the provider's plan for those.
 */
export function trackStoredValues(
  calls: ResourceCalls,
  source: SchemaSource,
  { upgrade, providers }: MockRequest,
  instance: Instance<ProviderClient>,
): ResourceCalls {
  const otherStored = upgrade?.otherStored;
  const log = instance.answerLog.stored;
  const resources = groupBy(
    providers.flatMap(({ blocks }) => blocks),
    labelOfBlock,
  );

  async function apply(method: string, request: Uint8Array): Promise<Uint8Array> {
    const sent = messages.ApplyRequest.decode(request);
    const { own, origin: earlier } = unpackOrigin(sent.private);
    const answer = await calls.apply(
      method,
      earlier ? messages.ApplyRequest.encode({ ...sent, private: own }) : request,
    );
    const config = unpackObject(sent.config);
    const planned = unpackObject(sent.planned);
    if (!config || !planned) return answer;
    const response = messages.ApplyResponse.decode(answer);
    const origin = updateOrigin(earlier, { config, planned });
    return messages.ApplyResponse.encode({ ...response, private: packOrigin(response.private, origin) });
  }

  async function plan(method: string, request: Uint8Array): Promise<Uint8Array> {
    const given = messages.PlanRequest.decode(request);
    const { own, origin } = unpackOrigin(given.private);
    const sent = { ...given, private: own };
    const first = await calls.plan(method, origin ? messages.PlanRequest.encode(sent) : request, origin?.config);
    const stored = unpackObject(sent.prior);
    if (!stored) return first;

    const answer = messages.PlanResponse.decode(first);
    const reply = { ...answer, private: packOrigin(answer.private, origin) };
    const object = describeObject(sent, stored, answer, origin);
    if (object?.isRefreshed && !otherStored) log.noteDefaults(await findAddedDefaults(object, instance.settings()));
    for (const which of OTHER_STORED) {
      const other = object && (!otherStored || which === otherStored) && (await planOtherwise(object, which));
      if (!other) continue;
      log.noteAssumed(other.assumed);
      // The flag lets a plan differ from the arguments.
      if (otherStored) Object.assign(reply, { planned: pack(other.planned), replacing: other.replacing, legacy: true });
    }
    return messages.PlanResponse.encode(reply);
  }

  /** Undefined unless the real provider planned to keep the object, or to replace it. */
  function describeObject(
    sent: PlanRequest,
    stored: WireObject,
    answer: PlanAnswer,
    origin: Origin | undefined,
  ): PlannedObject | undefined {
    const { type } = sent;
    const config = unpackObject(sent.config);
    const planned = unpackObject(answer.planned);
    const isReal = instance.answerLog.hasRealAnswers(type) && !IMPORTED.equals(sent.private);
    if (!config || !planned || !isReal || messages.errorsOf(answer).length > 0) return undefined;
    const block = blockOf(source, 'resource', type);
    const refreshed = log.findRefreshed(type, () => canonicalText(stored, blockType(block)));
    const views = { stored, config, planned, oldConfig: origin?.config, oldPlanned: origin?.planned, ...refreshed };
    return {
      type,
      block,
      stored,
      config,
      answer,
      views,
      settings: listSettings(block, views).filter((setting) => !isIgnored(setting, resources.get(type) ?? [])),
      isRefreshed: refreshed !== undefined,
      async planWith(otherState, otherConfig) {
        // Terraform's own proposal is exact, so it stays for each attribute that is as it was.
        const proposal = unpackObject(sent.proposed);
        const proposed = pack(
          mapValues(propose(block, otherState ?? undefined, otherConfig), (value, name) =>
            otherState?.[name] === stored[name] && otherConfig[name] === config[name]
              ? (proposal?.[name] ?? null)
              : value,
          ),
        );
        const request = messages.PlanRequest.encode({
          ...sent,
          prior: pack(otherState),
          config: pack(otherConfig),
          proposed,
        });
        const bytes = await instance.tryAsking(providerCallOf('PlanResourceChange', request));
        const response = bytes ? messages.PlanResponse.decode(bytes) : undefined;
        return response && messages.errorsOf(response).length === 0 ? response : undefined;
      },
    };
  }

  return { ...calls, apply, plan };
}

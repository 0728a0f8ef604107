import { expect, onTestFinished, test } from 'vitest';
import { scanHcl } from '../../../../src/hcl/scan.js';
import { createClient } from '../../../../src/providers/mock/grpc/client.js';
import { pack, unpackObject } from '../../../../src/providers/mock/grpc/dynamic-value.js';
import { ConfigureRequest, PlanRequest, PlanResponse } from '../../../../src/providers/mock/grpc/messages.js';
import { profileOf } from '../../../../src/providers/profiles/profile.js';
import { realProvider } from '../../../helpers/binaries.js';
import { requestFor, rule, startHost } from '../cell.js';

const TYPE = 'kubernetes_namespace_v1';
const ADDRESS = { host: 'registry.terraform.io', namespace: 'hashicorp', type: 'kubernetes' };

/** Makes the calls of a plan to the mock of a release, without that release's binary. */
async function planFor(release, rules = []) {
  const files = [scanHcl('main.tf', `resource "${TYPE}" "a" {}\ndata "${TYPE}" "a" {}`)];
  const request = requestFor(release, files, { kubernetes: await realProvider('kubernetes', '3.1.0') }, { rules });
  const providers = request.providers.map((provider) => ({
    ...provider,
    profile: profileOf(ADDRESS, '3.1.0', undefined),
  }));
  const session = await startHost().open({ ...request, providers });
  onTestFinished(() => session.close());
  const [{ protocol, socket }] = session.endpoints;
  const client = createClient({ protocol, address: { path: socket } });
  await client.call('ConfigureProvider', ConfigureRequest.encode({ config: pack({}) }));
  const unset = { annotations: null, generate_name: null, generation: null, labels: null, resource_version: null };
  const metadata = [{ ...unset, name: 'app', uid: null }];
  const config = pack({ id: null, metadata, timeouts: null, wait_for_default_service_account: null });
  const plan = PlanRequest.encode({ type: TYPE, prior: pack(null), proposed: config, config });
  const { planned, legacy } = PlanResponse.decode(await client.call('PlanResourceChange', plan));
  const { real, faked } = session.facts()[0];
  return { protocol, planned: unpackObject(planned), legacy, real, faked };
}

// Before 1.1.5, Terraform drops `legacy` on protocol 6, and then refuses the default that this plan fills in.
test("a release that ignores the old SDK's flag gets the real plan unchanged, and it is noted as real", async () => {
  const old = await planFor('1.1.0');
  expect(old).toMatchObject({ protocol: 6, legacy: true, real: [TYPE], faked: [] });
  expect(old.planned.wait_for_default_service_account).toBe(false);
  expect(old).toEqual(await planFor('1.15.5'));
  expect(old).toEqual(await planFor('1.1.0', [rule(`data.${TYPE}`, { id: 'a' })]));
});

test('a plan that a rule changes is noted as mocked', async () => {
  expect(await planFor('1.1.0', [rule(TYPE, { id: 'a' })])).toMatchObject({ planned: { id: 'a' }, faked: [TYPE] });
});

import type { Adapter } from '../driver.js';
import type { HostLife } from '../real/keeper.js';
import { KINDS, labelOf, sensitiveNamesOf } from '../schema.js';
import { serveCell } from '../session.js';
import { createClient, type ProviderClient } from './client.js';
import { createConfigure } from './configure.js';
import { createInferredBacking } from './inferred-backing.js';
import { createRealBacking } from './real-backing.js';
import { createGrpcServer } from './server.js';
import { createService } from './service.js';
import { createStubHub, type StubHub } from './stub.js';

/** Plugin protocols 5 and 6. */
export function createGrpcAdapter(host: HostLife): Adapter<ProviderClient> {
  let hub: Promise<StubHub> | undefined;
  return {
    protocols: [5, 6],
    connect: createClient,
    configurer: createConfigure,
    async prepare(provider, request, real) {
      const backing = real
        ? await createRealBacking(real, provider, request)
        : createInferredBacking(provider, request);
      return {
        protocol: backing.protocol,
        sensitive: KINDS.flatMap((kind) =>
          [...backing.types[kind]].map(([type, block]) => [labelOf(kind, type), sensitiveNamesOf(block)] as const),
        ),
        createServer: (start, cell, onFault, tls) =>
          createGrpcServer(() => createService(backing, cell, start()), onFault, tls),
      };
    },
    async wire(cell, transport) {
      if (transport === 'reattach') return { endpoints: await serveCell(cell), env: {} };
      hub ??= createStubHub(host);
      return (await hub)(cell);
    },
  };
}

import type { Adapter } from '../driver.js';
import type { HostContext } from '../real/process-pool.js';
import { KINDS, labelOf, sensitiveNamesOf } from '../schema.js';
import { serveCell } from '../session.js';
import { createClient, type ProviderClient } from './client.js';
import { createConfigure } from './configure.js';
import { createInferredSchemaSource } from './inferred-schema.js';
import { createRealSchemaSource } from './real-schema.js';
import { createGrpcServer } from './server.js';
import { createService } from './service.js';
import { createStubHub, type StubHub } from './stub.js';

/** Plugin protocols 5 and 6. */
export function createGrpcAdapter(host: HostContext): Adapter<ProviderClient> {
  let hub: Promise<StubHub> | undefined;
  return {
    protocols: [5, 6],
    connect: createClient,
    configurer: createConfigure,
    async prepare(provider, request, real) {
      const source = real
        ? await createRealSchemaSource(real, provider, request)
        : createInferredSchemaSource(provider, request);
      return {
        protocol: source.protocol,
        sensitive: KINDS.flatMap((kind) =>
          [...source.types[kind]].map(([type, block]) => [labelOf(kind, type), sensitiveNamesOf(block)] as const),
        ),
        settingsSchema: async () => source.config,
        createServer: (start, cell, onFault, tls) =>
          createGrpcServer(() => createService(source, cell, start()), onFault, tls),
      };
    },
    async wire(cell, transport) {
      if (transport === 'reattach') return { endpoints: await serveCell(cell), env: {} };
      hub ??= createStubHub(host);
      return (await hub)(cell);
    },
  };
}

import { join } from 'node:path';
import type { Adapter } from '../driver.js';
import { serveCell, stubAt } from '../session.js';
import type { MockHostOptions } from '../types.js';
import { configure } from './forward.js';
import { connectPlugin, type PluginCall } from './plugin-client.js';
import { createPluginServer } from './plugin-server.js';
import { mockProvider } from './provider.js';
import { openRealProvider } from './real-provider.js';

const SOCKETS_VARIABLE = 'TFMATRIX_NETRPC_SOCKETS';

/** Plugin protocol 4, which Terraform 0.11 speaks. */
export function createNetRpcAdapter({ scratchDir }: MockHostOptions): Adapter<PluginCall> {
  return {
    protocols: [4],
    connect: connectPlugin,
    configurer: async () => configure,
    async prepare(provider, request, ask) {
      const real = ask && (await openRealProvider(ask, provider, request));
      const handlerOf = mockProvider(request, provider, real);
      return {
        protocol: 4,
        sensitive: real?.sensitive ?? [],
        settingsSchema: async () => real?.settingsSchema(),
        createServer: (start, _, onFault) => createPluginServer(() => handlerOf(start()), onFault),
      };
    },
    async wire(cell) {
      const sockets = await serveCell(cell);
      const endpoints = sockets.map((_, index) => stubAt(join(scratchDir, `netrpc-stub-${index}`), scriptFor(index)));
      return { endpoints, env: { [SOCKETS_VARIABLE]: cell.dir } };
    },
  };
}

/**
 * The stub only has to outlive the handshake; Terraform kills it on the way out. It must `exec`, or Terraform would
 * wait for the child that holds its pipes.
 */
function scriptFor(index: number): string {
  const handshake = `printf '1|4|unix|%s/${index}|netrpc\\n' "$${SOCKETS_VARIABLE}"`;
  return `#!/bin/sh\n${handshake}\nPATH="/usr/bin:/bin:$PATH"\nexec sleep 60\n`;
}

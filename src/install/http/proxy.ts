import { Agent } from 'node:http';
import { Agent as TlsAgent } from 'node:https';
import { BlockList, isIP } from 'node:net';
import type { Environment } from '../../support/environment.js';
import { UsageError } from '../../support/errors.js';

/** Node gives each address of a host 250 ms before it tries the next, which a slow link never meets. */
const PATIENT = { autoSelectFamilyAttemptTimeout: 2500 };
const KEPT = { keepAlive: true, timeout: 5000, ...PATIENT };
const DIRECT = { http: new Agent(KEPT), https: new TlsAgent(KEPT) };

/** The proxy for a URL, chosen as Terraform chooses it: loopback addresses are always reached directly. */
export function proxyFor(url: URL, env: Environment): URL | undefined {
  const name = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const text = (env[name] || env[name.toLowerCase()] || '').trim();
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const rules = `localhost,127.0.0.0/8,::1,${env.NO_PROXY || env.no_proxy || ''}`.toLowerCase().split(/[\s,]+/);
  if (text === '' || rules.some((rule) => rule !== '' && exempts(rule, host, port))) return undefined;
  const address = text.includes('://') ? text : `http://${text}`;
  if (!/^(https?|socks5h?):/i.test(address) || !URL.canParse(address))
    throw new UsageError(`${name} is not an http, https or socks5 URL`);
  return new URL(address);
}

function exempts(rule: string, host: string, port: string): boolean {
  if (rule === '*' || rule === host) return true;
  const [network = '', bits] = rule.split('/');
  if (bits !== undefined) {
    const family = isIP(network);
    if (family === 0 || family !== isIP(host) || !/^\d+$/.test(bits) || Number(bits) > (family === 4 ? 32 : 128))
      return false;
    const range = new BlockList();
    range.addSubnet(network, Number(bits), family === 4 ? 'ipv4' : 'ipv6');
    return range.check(host, family === 4 ? 'ipv4' : 'ipv6');
  }
  const [, name, rulePort = port] = /^\*?\.?\[?(.*?)\]?(?::(\d+))?$/.exec(rule) ?? [];
  return rulePort === port && (host === name || host.endsWith(`.${name}`));
}

/** The signal also ends a connection to the proxy that is still being set up. */
export async function agentFor(url: URL, env: Environment, signal: AbortSignal): Promise<Agent> {
  const proxy = proxyFor(url, env);
  if (!proxy) return url.protocol === 'https:' ? DIRECT.https : DIRECT.http;
  // Go leaves it to the proxy to look the name up.
  if (proxy.protocol.startsWith('socks'))
    return new (await import('socks-proxy-agent')).SocksProxyAgent(proxy.href.replace(/^socks5:/, 'socks5h:'));
  const options = { signal, ...PATIENT };
  if (url.protocol === 'https:') return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options);
  return new (await import('http-proxy-agent')).HttpProxyAgent(proxy, options);
}

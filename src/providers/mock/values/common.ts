import type { ValueTable } from './table.js';

/** Data sources that would reach outside if they ran. */
export const UTILITY_VALUES: ValueTable = [
  // Text that is valid JSON and YAML, as a response is usually decoded.
  [/^http\.(response_)?body$/, '{}'],
  [/^http\.response_body_base64$/, 'e30='],
  [/^dns_a_record_set\.addr$/, '203.0.113.{n}'],
  [/^dns_aaaa_record_set\.addr$/, '2001:db8::{n}'],
  [/^dns_\w+\.(cname|ptr|nameserver|mx\.exchange|srv\.target)$/, '{name}.example.com.'],
  [/sha1(_fingerprint)?$|thumbprint$/, '{hex40}'],
];

/** What each managed resource has one of. The public addresses are from the range that is set aside for benchmarks. */
export const INSTANCE_VALUES: ValueTable = [
  [/^null_resource\.id$|[._](unique_id|generated_id)$(?<=^google.*|\.id)/, '{digits}'],
  [/^time_sleep\.id$/, '2024-01-01T00:00:00Z'],
  [
    /(public|external|nat|floating)_ip(_address)?$|^google_compute_(global_)?address\.address$|^azurerm_public_ip\.ip_address$/,
    '198.18.{host}',
  ],
  [/[._](ip|ipv4|ip_v4|ip_?addr(ess)?|ipv4_address)$/, '10.0.{host}'],
  [/^(azuread_\w+|openstack_\w+)\.id$/, '{uuid}'],
  [/^azurerm_resource_group\.id$/, '/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/{name}'],
  [/^google_project\.id$/, 'projects/{name}'],
  [/^aws_organizations_account\.id$/, '{account}'],
];

export const COMMON_VALUES: ValueTable = [
  [/ipv6_(cidr|prefix|range)(_block)?$|cidr_ipv6$/, '2001:db8:{n}00::/56'],
  [/ipv6(_address)?$/, '2001:db8::{n}'],
  [/[._](master_ipv4_cidr_block)$/, '172.16.{n}.0/28'],
  [/subnet.*[._](cidr(_block|_range)?|address_prefix)$/, '10.0.{n16}.0/20'],
  [/[._](cidr(_block|_range|_ipv4)?|address_space|address_prefix|ip_range)$/, '10.{i}.0.0/16'],
  [/(public|external|nat)_ip(_address)?$/, '203.0.113.{n}'],
  [/[._](ip|ipv4|ip_?addr(ess)?|ipv4_address|gateway_address|dns_server)$/, '10.0.0.1{n}'],
  [/[._]mac(_address)?$/, '02:00:00:00:00:0{n}'],
  [/(base64|b64)(_encoded)?$|certificate_authority(\.|_)data$|(client|cluster_ca)_(certificate|key)$/, '{base64}'],
  [/ssh(_public|_pub)?_key$|public_key(_openssh)?$/, '{sshKey}'],
  [/private_key(_pem)?$/, '{pem:PRIVATE KEY}'],
  [/public_key_pem$/, '{pem:PUBLIC KEY}'],
  [/[._](pem|cert|certificate|certificate_(body|chain))$/, '{pem:CERTIFICATE}'],
  [/[._](json|document)$|\.policy$/, '{}'],
  [/[._](url|uri|endpoint|issuer)$/, 'https://{name}.example.com'],
  [/[._]e?mail(_address)?$/, '{name}@example.com'],
  [/[._](domain(_name)?|fqdn|host(_?name)?|dns(_name)?|(dns|hosted)_zone_name|name_server)$/, '{name}.example.com'],
  [/[._](uuid|guid)$/, '{uuid}'],
  [/sha256$/, '{hex64}'],
  [/md5$/, '{hex32}'],
  [/[._](password|passphrase|secret|token)$/, 'Mock-{hex12}-Aa1'],
  [
    /[._](timestamp|date|time|(created|updated|modified|expires)_at|last_modified|not_(before|after))$/,
    '2024-01-01T00:00:00Z',
  ],
  [/timeouts?\.(create|read|update|delete)$/, '30m'],
  [/[._]version$/, '1.0.{i}'],
  [/[._]port$/, '443'],
  [/[._](count|size|number|capacity)$/, '1'],
];

/** Numbers for which 1 is refused or misleading. */
export const NUMBERS: readonly (readonly [RegExp, number])[] = [
  [/[._]status_code$/, 200],
  [/[._]port$/, 443],
  [/(disk|volume|storage)(_size)?(_gb)?$|size_gb$/, 100],
  [/[._]iops$/, 3000],
  [/^aws_.*[._]throughput$/, 125],
  [/memory(_size|_mb)?$/, 1024],
  [/days$/, 7],
  [/(timeout|ttl|seconds|interval)$/, 60],
  [/(prefix|netmask)_length$/, 24],
  [/[._]asn$/, 64512],
];

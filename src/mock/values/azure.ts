import type { ValueTable } from './table.js';

const SUBSCRIPTION_ID = '11111111-1111-4111-8111-111111111111';
const SUBSCRIPTION = `/subscriptions/${SUBSCRIPTION_ID}`;
const GROUP = `${SUBSCRIPTION}/resourceGroups/mock-group`;

/** What an id is of, and its place in a resource group. The provider parses these segment by segment. */
const RESOURCES: Readonly<Record<string, string>> = {
  subnet: 'Network/virtualNetworks/mock-network/subnets',
  'virtual_network|vnet': 'Network/virtualNetworks',
  'network_security_group|nsg': 'Network/networkSecurityGroups',
  route_table: 'Network/routeTables',
  public_ip_prefix: 'Network/publicIPPrefixes',
  'public_ip(_address)?': 'Network/publicIPAddresses',
  network_interface: 'Network/networkInterfaces',
  nat_gateway: 'Network/natGateways',
  application_gateway: 'Network/applicationGateways',
  private_dns_zone: 'Network/privateDnsZones',
  dns_zone: 'Network/dnsZones',
  'lb|load_?balancer': 'Network/loadBalancers',
  key_vault: 'KeyVault/vaults',
  storage_account: 'Storage/storageAccounts',
  workspace: 'OperationalInsights/workspaces',
  identity: 'ManagedIdentity/userAssignedIdentities',
  '(kubernetes|aks)_cluster': 'ContainerService/managedClusters',
  'container_registry|acr': 'ContainerRegistry/registries',
  'virtual_machine|vm': 'Compute/virtualMachines',
  disk_encryption_set: 'Compute/diskEncryptionSets',
  image: 'Compute/images',
  service_plan: 'Web/serverFarms',
  application_insights: 'Insights/components',
  action_group: 'Insights/actionGroups',
  'm?s?sql_server': 'Sql/servers',
};

export const AZURE_VALUES: ValueTable = [
  [/^azurerm_subscription\.id$|[._]scope$/, SUBSCRIPTION],
  [/[._]subscription_id$/, SUBSCRIPTION_ID],
  [/[._]tenant_id$/, '22222222-2222-4222-8222-222222222222'],
  [/[._](object|client|principal|application)_id$|^azuread_\w+\.id$|^azurerm.*workspace\.workspace_id$/, '{uuid}'],
  [/[._](location|region)$/, 'eastus'],
  [/[._]zone$/, '{n}'],
  [/resource_group[._]id$|[._]parent_id$/, GROUP],
  [/[._]resource_group(_name)?$/, 'mock-group'],
  [/role_definition[._]id$/, `${SUBSCRIPTION}/providers/Microsoft.Authorization/roleDefinitions/{uuid}`],
  [/management_group[._]id$/, '/providers/Microsoft.Management/managementGroups/{name}'],
  [/key_vault_key[._]id$/, 'https://{name}.vault.azure.net/keys/{name}/{hex32}'],
  [/key_vault_secret[._]id$/, 'https://{name}.vault.azure.net/secrets/{name}/{hex32}'],
  [/vault_uri$/, 'https://{name}.vault.azure.net/'],
  [/storage_account_name$/, 'mock{hex8}'],
  [/kubernetes.*version$/, '1.30.{n}'],
  [/[._]vm_size$/, 'Standard_D2s_v3'],
  [/^azurerm_.*access_key$|shared_key$/, '{base64}'],
  ...Object.entries(RESOURCES).map(
    ([words, place]) =>
      [new RegExp(`[._](${words})(_resource)?[._]id$`), `${GROUP}/providers/Microsoft.${place}/{name}`] as const,
  ),
  [/^az\w+\..*(?<![a-z])id$|resource_id$/, `${GROUP}/providers/Microsoft.Resources/{kind}s/{name}`],
];

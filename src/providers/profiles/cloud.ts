import type { Profile } from '../../config/matrix.js';

const NO_ID = '00000000-0000-0000-0000-000000000000';
const TRAP = 'http://{trap}';

const aws: Partial<Profile> = {
  keep: ['region', 'default_tags', 'ignore_tags'],
  defaults: { region: 'us-east-1' },
  settings: {
    access_key: 'mock',
    secret_key: 'mock',
    skip_credentials_validation: true,
    skip_get_ec2_platforms: true,
    skip_metadata_api_check: true,
    skip_region_validation: true,
    skip_requesting_account_id: true,
    max_retries: 1,
  },
  env: { AWS_REGION: 'us-east-1' },
  forward: [
    'data.aws_arn',
    'data.aws_billing_service_account',
    'data.aws_cloudfront_log_delivery_canonical_user_id',
    'data.aws_cloudtrail_service_account',
    'data.aws_cloudwatch_log_data_protection_policy_document',
    'data.aws_default_tags',
    'data.aws_ecr_lifecycle_policy_document',
    'data.aws_elb_hosted_zone_id',
    'data.aws_elb_service_account',
    'data.aws_iam_policy_document',
    'data.aws_lb_hosted_zone_id',
    'data.aws_partition',
    'data.aws_region',
    'data.aws_service_principal',
  ],
  // These plans make one call that only reads. Each answer is the one that puts no limit on the module.
  answers: {
    // aws_dynamodb_table looks for indexes that other resources added to the table.
    'DynamoDB_20120810.DescribeTable': { Table: { TableStatus: 'ACTIVE' } },
    'Kinesis_20131202.DescribeLimits': {
      OpenShardCount: 0,
      ShardLimit: 1_000_000,
      OnDemandStreamCount: 0,
      OnDemandStreamCountLimit: 1_000_000,
    },
    'AWSStepFunctions.ValidateStateMachineDefinition': { result: 'OK', diagnostics: [] },
    '/2015-01-01/es/compatibleVersions': { CompatibleElasticsearchVersions: [] },
    '/2021-01-01/opensearch/compatibleVersions': { CompatibleVersions: [] },
  },
  // Only AWS knows which engine versions a domain can move to in place.
  mayReplace: { aws_elasticsearch_domain: ['elasticsearch_version'], aws_opensearch_domain: ['engine_version'] },
  versions: {
    // The trap cannot read a call that goes through it as a proxy, since that is encrypted. Older versions lack some of these names.
    '>= 4.47.0': {
      settings: { endpoints: [{ dynamodb: TRAP, es: TRAP, kinesis: TRAP, opensearch: TRAP, sfn: TRAP }] },
    },
  },
};

const google: Partial<Profile> = {
  keep: [
    'project',
    'region',
    'zone',
    'default_labels',
    'add_terraform_attribution_label',
    'terraform_attribution_label_addition_strategy',
  ],
  defaults: { project: 'mock-project', region: 'us-central1', zone: 'us-central1-a' },
  settings: { access_token: 'mock' },
  forward: ['data.google_iam_policy'],
};

const claims = { oid: NO_ID, tid: NO_ID, appid: NO_ID };
const unsignedToken = [{ alg: 'none', typ: 'JWT' }, claims, '']
  .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
  .join('.');

/** Every other way to sign in needs Microsoft's servers or the `az` program. */
const azure: Partial<Profile> = {
  keep: ['environment'],
  settings: {
    subscription_id: NO_ID,
    tenant_id: NO_ID,
    client_id: NO_ID,
    use_cli: false,
    use_msi: true,
    msi_endpoint: 'http://{trap}/token',
  },
  answers: {
    '/metadata': {},
    '/token': { token_type: 'Bearer', expires_in: '86400', expires_on: '4102444800', access_token: unsignedToken },
  },
};

const azurerm: Partial<Profile> = {
  ...azure,
  keep: ['environment', 'features'],
  // Enhanced validation downloads Azure's lists of locations and resource providers, and retries for minutes.
  settings: { ...azure.settings, skip_credentials_validation: true, 'features.enhanced_validation': null },
  versions: {
    '< 4.0.0': { settings: { skip_provider_registration: true } },
    '>= 4.0.0': { settings: { resource_provider_registrations: 'none' } },
    // From 5.0.0 it is off by default, and the provider refuses to start with this variable.
    '< 5.0.0': { env: { ARM_PROVIDER_ENHANCED_VALIDATION: 'false' } },
  },
  previews: { ARM_FIVEPOINTZERO_BETA: '5.0.0' },
};

const github: Partial<Profile> = {
  keep: ['owner', 'organization'],
  // Without a token, it ignores the proxy.
  settings: { base_url: 'http://{trap}/' },
  // It looks its owner up, and from 6.13.0 stops if that fails.
  answers: { '/api/v3/orgs/*': { id: 1 }, '/api/v3/users/*': { id: 1, type: 'Organization' } },
};

const kubernetes: Partial<Profile> = {
  keep: ['load_config_file', 'ignore_annotations', 'ignore_labels'],
  defaults: { host: TRAP, load_config_file: false },
  network: ['kubernetes_manifest'],
  replaces: {
    kubernetes_manifest: [
      'manifest.apiVersion',
      'manifest.kind',
      'manifest.metadata.name',
      'manifest.metadata.namespace',
    ],
  },
  // Any other change replaces it too if the cluster has no schema for its kind.
  mayReplace: { kubernetes_manifest: ['manifest'] },
};

const helm: Partial<Profile> = {
  network: ['helm_release'],
  replaces: { helm_release: ['name', 'namespace'] },
  argumentDefaults: { helm_release: { namespace: 'default' } },
};

/** The providers that would reach a cloud. */
export const CLOUD_PROFILES: Readonly<Record<string, Partial<Profile>>> = {
  aws,
  azuread: azure,
  azurerm,
  cloudflare: { settings: { api_token: 'mock'.repeat(10) } },
  github,
  google,
  'google-beta': google,
  helm,
  kubernetes,
};

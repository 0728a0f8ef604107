import type { ObjectTable, ValueTable } from './table.js';

const PROJECT = 'mock-project';
const REGION = 'us-central1';
const API = 'https://www.googleapis.com/compute/v1';
const ACCOUNT = `{name}@${PROJECT}.iam.gserviceaccount.com`;
const NETWORK = `projects/${PROJECT}/global/networks/{name}`;
const SUBNETWORK = `projects/${PROJECT}/regions/${REGION}/subnetworks/{name}`;
const KEY_RING = `projects/${PROJECT}/locations/${REGION}/keyRings/{name}`;

export const GOOGLE_VALUES: ValueTable = [
  [/^google_project\.id$/, `projects/${PROJECT}`],
  [/^google_project\.number$|[._](project_number|org_id|organization_id|folder_id)$/, '123456789012'],
  [/[._]project(_id)?$/, PROJECT],
  [/billing_account([._]id)?$/, '012345-6789AB-CDEF01'],
  [/^google_compute_region\.name$|[._](region|location)$/, REGION],
  [/^google_compute_zone\.name$|[._]zone$/, `${REGION}-{letter}`],
  [/^google_container_.*version(\.\w+)?$/, '1.30.{n}-gke.1000'],
  [/^google_container_cluster\.endpoint$|^google_compute_(global_)?address\.address$/, '203.0.113.{n}'],
  [/^google_iam_policy\.policy_data$/, '{"bindings":[{"role":"roles/viewer","members":["user:{name}@example.com"]}]}'],
  [/^google_service_account\.(id|name)$|service_account_id$/, `projects/${PROJECT}/serviceAccounts/${ACCOUNT}`],
  [/[._]member$/, `serviceAccount:${ACCOUNT}`],
  [/^google_.*email(_address)?$|service_account(_email)?$/, ACCOUNT],
  [/crypto_key([._]id)?$|kms_key(_name|_id)?$/, `${KEY_RING}/cryptoKeys/{name}`],
  [/key_ring([._]id)?$/, KEY_RING],
  [/subnet(work)?[._]self_link$/, `${API}/${SUBNETWORK}`],
  [/(network|vpc)[._]self_link$|^google_.*\.network$/, `${API}/${NETWORK}`],
  [/subnetwork[._]id$/, SUBNETWORK],
  [/[._]network[._]id$/, NETWORK],
  [/[._]self_link$/, `${API}/projects/${PROJECT}/global/{kind}s/{name}`],
  [/[._]machine_type$/, 'e2-medium'],
  [/^google_.*\.status$/, 'READY'],
  [/^google_\w+\.id$/, `projects/${PROJECT}/global/{kind}s/{name}`],
];

const GLOBAL = `projects/${PROJECT}/global`;
const REGIONAL = `projects/${PROJECT}/regions/${REGION}`;

/** Compute types, with the path that their id and their link share. */
const COMPUTE_PATHS: Readonly<Record<string, string>> = {
  address: `${REGIONAL}/addresses`,
  backend_service: `${GLOBAL}/backendServices`,
  disk: `projects/${PROJECT}/zones/<zone>/disks`,
  firewall: `${GLOBAL}/firewalls`,
  global_address: `${GLOBAL}/addresses`,
  health_check: `${GLOBAL}/healthChecks`,
  instance: `projects/${PROJECT}/zones/<zone>/instances`,
  network: `${GLOBAL}/networks`,
  router: `${REGIONAL}/routers`,
  subnetwork: `${REGIONAL}/subnetworks`,
  url_map: `${GLOBAL}/urlMaps`,
};

export const GOOGLE_OBJECTS: ObjectTable = [
  ['google_kms_crypto_key', { id: '<key_ring>/cryptoKeys/<name>' }],
  ['google_kms_key_ring', { id: `projects/${PROJECT}/locations/<location>/keyRings/<name>` }],
  ['google_pubsub_subscription', { id: `projects/${PROJECT}/subscriptions/<name>` }],
  ['google_pubsub_topic', { id: `projects/${PROJECT}/topics/<name>` }],
  // The data source's `account_id` may be a whole email address.
  ['data.google_service_account', { email: ACCOUNT }],
  [
    'google_service_account',
    {
      email: `<account_id>@${PROJECT}.iam.gserviceaccount.com`,
      id: '<name>',
      name: `projects/${PROJECT}/serviceAccounts/<email>`,
      member: 'serviceAccount:<email>',
    },
  ],
  [
    'google_storage_bucket',
    { id: '<name>', url: 'gs://<name>', self_link: 'https://www.googleapis.com/storage/v1/b/<name>' },
  ],
  ...Object.entries(COMPUTE_PATHS).map(
    ([type, path]) => [`google_compute_${type}`, { id: `${path}/<name>`, self_link: `${API}/<id>` }] as const,
  ),
];

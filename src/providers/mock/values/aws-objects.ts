import { ACCOUNT, arn, iam, REGION } from './aws.js';
import type { ObjectTable } from './table.js';

const HOST = `${REGION}.amazonaws.com`;

const EXECUTION_ARN = arn('execute-api', '<id>');
const INVOKE_ARN = `arn:aws:apigateway:${REGION}:lambda:path/2015-03-31/functions/<arn>/invocations`;

/** Types whose id is their name, with the service and the path of their ARN. */
const KNOWN_BY_NAME: Readonly<Record<string, readonly [service: string, path: string]>> = {
  athena_workgroup: ['athena', 'workgroup/'],
  autoscaling_group: ['autoscaling', 'autoScalingGroup:{uuid}:autoScalingGroupName/'],
  backup_vault: ['backup', 'backup-vault:'],
  cloudwatch_event_bus: ['events', 'event-bus/'],
  cloudwatch_event_rule: ['events', 'rule/'],
  cloudwatch_log_group: ['logs', 'log-group:'],
  db_option_group: ['rds', 'og:'],
  db_parameter_group: ['rds', 'pg:'],
  db_subnet_group: ['rds', 'subgrp:'],
  dynamodb_table: ['dynamodb', 'table/'],
  ecr_repository: ['ecr', 'repository/'],
  eks_cluster: ['eks', 'cluster/'],
  elasticache_parameter_group: ['elasticache', 'parametergroup:'],
  elasticache_subnet_group: ['elasticache', 'subnetgroup:'],
  launch_configuration: ['autoscaling', 'launchConfiguration:{uuid}:launchConfigurationName/'],
  rds_cluster_parameter_group: ['rds', 'cluster-pg:'],
  ssm_document: ['ssm', 'document/'],
  ssm_parameter: ['ssm', 'parameter/'],
};

/** Types whose id is their ARN. */
const KNOWN_BY_ARN: Readonly<Record<string, string>> = {
  acm_certificate: arn('acm', 'certificate/{uuid}'),
  codebuild_project: arn('codebuild', 'project/<name>'),
  ecs_cluster: arn('ecs', 'cluster/<name>'),
  ecs_service: arn('ecs', 'service/{name}/<name>'),
  iam_openid_connect_provider: iam('oidc-provider/{name}.example.com'),
  iam_policy: iam('policy<path><name>'),
  iam_saml_provider: iam('saml-provider/<name>'),
  kinesis_firehose_delivery_stream: arn('firehose', 'deliverystream/<name>'),
  kinesis_stream: arn('kinesis', 'stream/<name>'),
  lambda_alias: arn('lambda', 'function:{name}:<name>'),
  lambda_layer_version: '<layer_arn>:<version>',
  'a?lb': arn('elasticloadbalancing', 'loadbalancer/<arn_suffix>'),
  'a?lb_listener': arn('elasticloadbalancing', 'listener/app/{name}/{hex16}/{hex16}'),
  'a?lb_listener_rule': arn('elasticloadbalancing', 'listener-rule/app/{name}/{hex16}/{hex16}/{hex16}'),
  'a?lb_target_group': arn('elasticloadbalancing', '<arn_suffix>'),
  secretsmanager_secret: arn('secretsmanager', 'secret:<name>-AbCdEf'),
  sfn_state_machine: arn('states', 'stateMachine:<name>'),
  sns_topic: arn('sns', '<name>'),
  sns_topic_subscription: '<topic_arn>:{uuid}',
};

/** Types whose id is another of their arguments. */
const KNOWN_BY_ARGUMENT: Readonly<Record<string, string>> = {
  cloudwatch_metric_alarm: 'alarm_name',
  db_snapshot: 'db_snapshot_identifier',
  elasticache_cluster: 'cluster_id',
  elasticache_replication_group: 'replication_group_id',
  '\\w+_(subnet|parameter|option)_group': 'name',
  's3_bucket_(?!object|metric|inventory|analytics|intelligent)\\w+': 'bucket',
  'ses_domain_(identity|dkim)': 'domain',
  sns_topic_policy: 'arn',
  'sqs_queue_(redrive_|redrive_allow_)?policy': 'queue_url',
};

/** Identifiers, and the attributes that repeat them or are built from them. */
const IDENTIFIERS: ObjectTable = [
  ['aws_ami', { image_id: '<id>', arn: `arn:aws:ec2:${REGION}::image/<id>` }],
  [
    'aws_api_gateway_rest_api',
    {
      id: '{hex10}',
      root_resource_id: '{hex10}',
      arn: `arn:aws:apigateway:${REGION}::/restapis/<id>`,
      execution_arn: EXECUTION_ARN,
    },
  ],
  [
    'aws_apigatewayv2_api',
    {
      id: '{hex10}',
      arn: `arn:aws:apigateway:${REGION}::/apis/<id>`,
      execution_arn: EXECUTION_ARN,
      api_endpoint: `https://<id>.execute-api.${HOST}`,
    },
  ],
  [
    'aws_cloudfront_distribution',
    {
      id: 'E{HEX13}',
      arn: `arn:aws:cloudfront::${ACCOUNT}:distribution/<id>`,
      domain_name: 'd{hex13}.cloudfront.net',
      hosted_zone_id: 'Z2FDTNDATAQYW2',
    },
  ],
  ['aws_cloudfront_function', { id: '<name>', arn: `arn:aws:cloudfront::${ACCOUNT}:function/<name>` }],
  [
    'aws_cloudfront_origin_access_identity',
    {
      id: 'E{HEX13}',
      cloudfront_access_identity_path: 'origin-access-identity/cloudfront/<id>',
      iam_arn: 'arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity <id>',
    },
  ],
  ['aws_cloudfront_origin_access_control', { id: 'E{HEX13}' }],
  ['aws_cloudfront_(cache|origin_request|response_headers)_policy', { id: '{uuid}' }],
  ['aws_cloudwatch_metric_alarm', { arn: arn('cloudwatch', 'alarm:<alarm_name>') }],
  [
    'aws_cognito_user_pool',
    { id: `${REGION}_{hex9}`, arn: arn('cognito-idp', 'userpool/<id>'), endpoint: `cognito-idp.${HOST}/<id>` },
  ],
  // aws 5.0 removed `name`, and made the resource id the id.
  ['aws_db_instance', { id: '<identifier>' }, { onlyWith: 'name' }],
  [
    'aws_db_instance',
    {
      id: '<resource_id>',
      resource_id: 'db-{HEX26}',
      identifier: '<identifier_prefix?>{name}',
      arn: arn('rds', 'db:<identifier>'),
      address: `<identifier>.{hex12}.${REGION}.rds.amazonaws.com`,
      endpoint: '<address>:<port>',
    },
  ],
  ['aws_ecr_repository', { registry_id: ACCOUNT, repository_url: `${ACCOUNT}.dkr.ecr.${HOST}/<name>` }],
  [
    'aws_ecs_task_definition',
    {
      id: '<family>',
      revision: '1',
      arn: '<arn_without_revision>:<revision>',
      arn_without_revision: arn('ecs', 'task-definition/<family>'),
    },
  ],
  ['aws_efs_access_point', { arn: arn('elasticfilesystem', 'access-point/<id>') }],
  ['aws_efs_file_system', { arn: arn('elasticfilesystem', 'file-system/<id>'), dns_name: `<id>.efs.${HOST}` }],
  ['aws_eip', { allocation_id: '<id>', arn: arn('ec2', 'elastic-ip/<id>') }],
  ['aws_iam_access_key', { id: 'AKIA{HEX16}' }],
  ['aws_iam_group', { id: '<name>', arn: iam('group<path><name>'), unique_id: 'AGPA{HEX17}' }],
  ['aws_iam_instance_profile', { id: '<name>', arn: iam('instance-profile<path><name>'), unique_id: 'AIPA{HEX17}' }],
  ['aws_iam_role', { id: '<name>', arn: iam('role<path><name>'), unique_id: 'AROA{HEX17}' }],
  ['aws_iam_user', { id: '<name>', arn: iam('user<path><name>'), unique_id: 'AIDA{HEX17}' }],
  ['aws_iam_(group|instance_profile|policy|role|user)', { path: '/' }],
  ['aws_iam_role_policy', { id: '<role>:<name>' }],
  [
    'aws_key_pair',
    {
      id: '<key_name>',
      key_name: '<key_name_prefix?>{name}',
      key_pair_id: 'key-{hex17}',
      arn: arn('ec2', 'key-pair/<key_name>'),
    },
  ],
  ['aws_kms_alias', { id: '<name>', name: 'alias/{name}', arn: arn('kms', '<name>') }],
  // The data source's `key_id` is what to look for, which may be an alias.
  ['data.aws_kms_key', { key_id: '{uuid}' }],
  ['aws_kms_(replica_)?key', { id: '{uuid}', key_id: '<id>', arn: arn('kms', 'key/<id>') }],
  [
    'aws_lambda_function',
    {
      id: '<function_name>',
      arn: arn('lambda', 'function:<function_name>'),
      version: '1',
      qualified_arn: '<arn>:<version>',
    },
  ],
  ['aws_lambda_(function|alias)', { invoke_arn: INVOKE_ARN }],
  ['aws_lambda_layer_version', { layer_arn: arn('lambda', 'layer:<layer_name>'), version: '1' }],
  ['aws_a?lb', { arn_suffix: 'app/<name>/{hex16}', dns_name: `<name>-{hex8}.${REGION}.elb.amazonaws.com` }],
  ['aws_a?lb_target_group', { arn_suffix: 'targetgroup/<name>/{hex16}' }],
  [
    'aws_rds_cluster',
    {
      id: '<cluster_identifier>',
      cluster_identifier: '<cluster_identifier_prefix?>{name}',
      cluster_resource_id: 'cluster-{HEX26}',
      arn: arn('rds', 'cluster:<cluster_identifier>'),
      endpoint: `<cluster_identifier>.cluster-{hex12}.${REGION}.rds.amazonaws.com`,
      reader_endpoint: `<cluster_identifier>.cluster-ro-{hex12}.${REGION}.rds.amazonaws.com`,
    },
  ],
  [
    'aws_(rds|docdb|neptune)_cluster_instance',
    { id: '<identifier>', identifier: '<identifier_prefix?>{name}', arn: arn('rds', 'db:<identifier>') },
  ],
  ['aws_route53_record', { id: '<zone_id>_<name>_<type>' }],
  [
    'aws_route53_zone',
    { id: '<zone_id>', zone_id: 'Z{HEX13}', name: '{name}.example.com', arn: 'arn:aws:route53:::hostedzone/<zone_id>' },
  ],
  [
    'aws_s3_bucket',
    {
      id: '<bucket>',
      bucket: '<bucket_prefix?>{name}',
      arn: 'arn:aws:s3:::<bucket>',
      region: REGION,
      bucket_region: REGION,
      bucket_domain_name: '<bucket>.s3.amazonaws.com',
      bucket_regional_domain_name: `<bucket>.s3.${HOST}`,
    },
  ],
  [
    'aws_s3_bucket_website_configuration',
    { website_domain: `s3-website-${HOST}`, website_endpoint: '<bucket>.<website_domain>' },
  ],
  ['aws_secretsmanager_secret_version', { id: '<secret_id>|<version_id>', version_id: '{uuid}' }],
  ['aws_sqs_queue', { id: '<url>', url: `https://sqs.${HOST}/${ACCOUNT}/<name>`, arn: arn('sqs', '<name>') }],
  ['aws_(default_)?vpc', { default_route_table_id: '<main_route_table_id>', main_route_table_id: 'rtb-{hex17}' }],
  ['aws_vpc_security_group_(in|e)gress_rule', { id: 'sgr-{hex17}', security_group_rule_id: '<id>' }],
  ['aws_wafv2_web_acl', { id: '{uuid}', arn: arn('wafv2', 'regional/webacl/<name>/<id>') }],
  ...Object.entries(KNOWN_BY_NAME).map(
    ([type, [service, path]]) => [`aws_${type}`, { id: '<name>', arn: arn(service, `${path}<name>`) }] as const,
  ),
  ...Object.entries(KNOWN_BY_ARN).map(([type, text]) => [`aws_${type}`, { id: '<arn>', arn: text }] as const),
  ...Object.entries(KNOWN_BY_ARGUMENT).map(([type, name]) => [`aws_${type}`, { id: `<${name}>` }] as const),
];

/** Attributes that take one of a few values. Each has the one that an ordinary new object gets. */
const CLOSED_SETS: ObjectTable = [
  ['aws_acm_certificate', { status: 'ISSUED', key_algorithm: 'RSA_2048' }],
  ['aws_api_gateway_rest_api', { api_key_source: 'HEADER' }],
  ['aws_autoscaling_group', { health_check_type: 'EC2' }],
  ['aws_cloudfront_distribution', { status: 'Deployed' }],
  ['aws_cloudwatch_log_group', { log_group_class: 'STANDARD' }],
  ['aws_(db_instance|rds_cluster)', { network_type: 'IPV4' }],
  ['aws_ebs_volume', { type: 'gp2' }],
  ['aws_efs_file_system', { performance_mode: 'generalPurpose' }],
  ['aws_eip', { domain: 'vpc' }],
  ['aws_eks_cluster', { status: 'ACTIVE' }],
  ['aws_instance', { tenancy: 'default', instance_state: 'running', instance_initiated_shutdown_behavior: 'stop' }],
  ['aws_(a?lb|a?lb_target_group|vpc_endpoint)', { ip_address_type: 'ipv4' }],
  ['aws_s3_object', { storage_class: 'STANDARD' }],
  ['aws_ssm_parameter', { tier: 'Standard', data_type: 'text' }],
  ['aws_subnet', { private_dns_hostname_type_on_launch: 'ip-name' }],
];

/** The attributes above that no object has another value for. EC2-Classic, the other `domain`, is gone. */
export const AWS_CERTAIN: ReadonlySet<string> = new Set(['aws_eip.domain']);

/** Attributes that stay empty when they are not set, unless this other argument gives them a value. */
export const AWS_EMPTY_WITHOUT: Readonly<Record<string, string>> = { 'aws_instance.user_data': 'launch_template' };

export const AWS_OBJECTS: ObjectTable = [
  ...IDENTIFIERS,
  ...CLOSED_SETS,
  ['resource.aws_\\w+', { name: '<name_prefix?>{name}', region: REGION }],
];

import type { Json, JsonObject } from '../../../support/json.js';
import { fakeValue } from './fake-value.js';

/** AWS types that are known by one of their arguments, which is then their id. */
const ID_ARGUMENTS: readonly (readonly [RegExp, string])[] = [
  [/^aws_s3_bucket(_(?!object|metric|inventory|analytics|intelligent)\w+)?$/, 'bucket'],
  [/^aws_lambda_function$/, 'function_name'],
  [/^aws_key_pair$/, 'key_name'],
  [/^aws_rds_cluster$/, 'cluster_identifier'],
  [/^aws_(iam_(role|user|group|instance_profile)|kms_alias|ssm_parameter|dynamodb_table|ecr_repository)$/, 'name'],
  [
    /^aws_(cloudwatch_(log_group|event_rule)|eks_cluster|autoscaling_group|\w+_(subnet|parameter|option)_group)$/,
    'name',
  ],
];
const ID_IS_ARN =
  /^aws_(sns_topic|iam_(policy|openid_connect_provider)|a?lb(_(listener|listener_rule|target_group))?|acm_certificate|secretsmanager_secret|ecs_(cluster|service)|sfn_state_machine)$/;
const NAMES = ['name', 'bucket', 'function_name', 'identifier', 'cluster_identifier', 'key_name'];

interface Identified {
  readonly type: string;
  readonly known: JsonObject;
  readonly seed: string;
  readonly exampleId?: string | undefined;
}

/** An object's `id`, `arn` or name, where its cloud derives them from one another or from an example. */
export function identifierOf({ type, known, seed, exampleId }: Identified, name: string): string | undefined {
  const mock = (attribute: string): string =>
    String(fakeValue({ owner: type, name: attribute, type: 'string', seed, isInstance: true }));
  if (exampleId && name === 'id')
    return exampleId
      .replace(/(?<=^\/subscriptions\/)[^/]+/, () => mock('subscription_id'))
      .replace(/(?<=\/)[^/]*(Value|Name|Id|-group)$/, () => mock('name'));
  if (!type.startsWith('aws_')) return undefined;
  const argument = ID_ARGUMENTS.find(([pattern]) => pattern.test(type))?.[1];
  const isNamed = argument !== undefined || ID_IS_ARN.test(type) || type === 'aws_sqs_queue';
  const mockedName = mock('name');
  const nameIn = (key: string): string => String(known[key] || `${known[`${key}_prefix`] ?? ''}${mockedName}`);
  const own = nameIn(argument ?? 'name');
  if (NAMES.includes(name)) return nameIn(name);
  if (name === 'arn' && /^(?!fs-|ami-)[a-z-]+-[0-9a-f]{17}$/.test(mock('id')))
    return `arn:aws:ec2:us-east-1:123456789012:${type.replace(/^aws_(default_|ec2_|ebs_)?/, '').replaceAll('_', '-')}/${mock('id')}`;
  if (!isNamed) return undefined;
  if (name === 'arn' || (name === 'id' && ID_IS_ARN.test(type)))
    return mock('arn').replace(mockedName, () =>
      own.replace(type === 'aws_cloudwatch_log_group' ? /^$/ : /^(alias)?\//, ''),
    );
  if (type === 'aws_sqs_queue' && /^(id|url)$/.test(name))
    return `https://sqs.us-east-1.amazonaws.com/123456789012/${own}`;
  return name === 'id' ? own : undefined;
}

/** Whether a mocked id has the one form that its cloud ever gives, such as `vpc-` and 17 hex digits. */
export function hasFixedForm(id: Json): boolean {
  return typeof id === 'string' && /^[a-z-]+-[0-9a-f]{17}$/.test(id);
}

# These were written after cases.yml, and were first checked with the emulator alone. docs/upgrade.md has the result
# of tfmatrix's first run on them. cases.ts explains the format.

# Provider moves

file-system-4-to-5:
  aws: [4.67.0, 5.100.0]
  with: [vpc, subnets]
  code: |
    resource "aws_efs_file_system" "shared" {
      creation_token = "NAME"
      encrypted      = true
    }
    resource "aws_efs_mount_target" "a" {
      file_system_id = aws_efs_file_system.shared.id
      subnet_id      = aws_subnet.a.id
    }

alarm-4-to-5:
  aws: [4.67.0, 5.100.0]
  code: |
    resource "aws_sns_topic" "pager" {
      name = "NAME"
    }
    resource "aws_cloudwatch_metric_alarm" "errors" {
      alarm_name          = "NAME"
      namespace           = "App"
      metric_name         = "Errors"
      statistic           = "Sum"
      period              = 300
      evaluation_periods  = 1
      threshold           = 5
      comparison_operator = "GreaterThanThreshold"
      alarm_actions       = [aws_sns_topic.pager.arn]
    }

endpoint-4-to-5:
  aws: [4.67.0, 5.100.0]
  with: [vpc]
  code: |
    resource "aws_vpc_endpoint" "s3" {
      vpc_id       = aws_vpc.main.id
      service_name = "com.amazonaws.us-east-1.s3"
    }
    resource "aws_network_acl" "private" {
      vpc_id = aws_vpc.main.id
      egress {
        rule_no    = 100
        action     = "allow"
        protocol   = "tcp"
        cidr_block = "10.0.0.0/16"
        from_port  = 443
        to_port    = 443
      }
    }

user-pool-5-to-6:
  aws: [5.100.0, 6.46.0]
  code: |
    resource "aws_cognito_user_pool" "users" {
      name                     = "NAME"
      auto_verified_attributes = ["email"]
    }
    resource "aws_cognito_user_group" "admins" {
      name         = "admins"
      user_pool_id = aws_cognito_user_pool.users.id
    }

rest-api-5-to-6:
  aws: [5.100.0, 6.46.0]
  code: |
    resource "aws_api_gateway_rest_api" "shop" {
      name = "NAME"
    }
    resource "aws_api_gateway_resource" "orders" {
      rest_api_id = aws_api_gateway_rest_api.shop.id
      parent_id   = aws_api_gateway_rest_api.shop.root_resource_id
      path_part   = "orders"
    }
    resource "aws_api_gateway_method" "list" {
      rest_api_id   = aws_api_gateway_rest_api.shop.id
      resource_id   = aws_api_gateway_resource.orders.id
      http_method   = "GET"
      authorization = "NONE"
    }

scaling-group-5-to-6:
  aws: [5.100.0, 6.46.0]
  with: [vpc, subnets]
  code: |
    resource "aws_launch_template" "workers" {
      name_prefix   = "NAME"
      image_id      = "ami-12c6146b"
      instance_type = "t3.micro"
    }
    resource "aws_autoscaling_group" "workers" {
      name                = "NAME"
      min_size            = 0
      max_size            = 2
      vpc_zone_identifier = [aws_subnet.a.id, aws_subnet.b.id]
      launch_template {
        id      = aws_launch_template.workers.id
        version = aws_launch_template.workers.latest_version
      }
    }

flow-log-5-to-6:
  aws: [5.100.0, 6.46.0]
  with: [vpc, role]
  code: |
    resource "aws_cloudwatch_log_group" "flows" {
      name = "NAME"
    }
    resource "aws_flow_log" "main" {
      vpc_id          = aws_vpc.main.id
      traffic_type    = "ALL"
      iam_role_arn    = aws_iam_role.main.arn
    - log_group_name  = aws_cloudwatch_log_group.flows.name
    + log_destination = aws_cloudwatch_log_group.flows.arn
    }

events-5-to-6:
  aws: [5.100.0, 6.46.0]
  code: |
    resource "aws_cloudwatch_event_bus" "orders" {
      name = "NAME"
    }
    resource "aws_cloudwatch_event_rule" "paid" {
      name           = "paid"
      event_bus_name = aws_cloudwatch_event_bus.orders.name
      event_pattern  = jsonencode({ source = ["shop"] })
    }
    resource "aws_sns_topic" "paid" {
      name = "NAME"
    }
    resource "aws_cloudwatch_event_target" "paid" {
      rule           = aws_cloudwatch_event_rule.paid.name
      event_bus_name = aws_cloudwatch_event_bus.orders.name
      arn            = aws_sns_topic.paid.arn
    }

website-5-to-6:
  aws: [5.100.0, 6.46.0]
  with: [bucket]
  code: |
    resource "aws_s3_bucket_website_configuration" "main" {
      bucket = aws_s3_bucket.main.id
      index_document {
        suffix = "index.html"
      }
    }
    resource "aws_s3_bucket_policy" "public" {
      bucket = aws_s3_bucket.main.id
      policy = jsonencode({
        Version   = "2012-10-17"
        Statement = [{ Effect = "Allow", Principal = "*", Action = "s3:*", Resource = [aws_s3_bucket.main.arn, "${aws_s3_bucket.main.arn}/*"] }]
      })
    }
    resource "aws_ssm_parameter" "region" {
      name  = "/NAME/region"
      type  = "String"
    - value = aws_s3_bucket.main.region
    + value = aws_s3_bucket.main.bucket_region
    }

group-rules-5-to-6:
  aws: [5.100.0, 6.46.0]
  with: [vpc]
  code: |
    resource "aws_security_group" "db" {
      name_prefix = "NAME"
      vpc_id      = aws_vpc.main.id
    }
    resource "aws_vpc_security_group_ingress_rule" "postgres" {
      security_group_id = aws_security_group.db.id
      cidr_ipv4         = aws_vpc.main.cidr_block
      ip_protocol       = "tcp"
      from_port         = 5432
      to_port           = 5432
    }

# Renames

rename-group:
  code: |
    -resource "aws_iam_group" "devs" {
    +resource "aws_iam_group" "developers" {
      name = "NAME"
    }

rename-database-moved:
  code: |
    -resource "aws_glue_catalog_database" "this" {
    +resource "aws_glue_catalog_database" "lake" {
      name = "lake"
    }
    +moved {
    +  from = aws_glue_catalog_database.this
    +  to   = aws_glue_catalog_database.lake
    +}

moved-and-renamed:
  code: |
    -resource "aws_secretsmanager_secret" "bi" {
    -  name = "NAME-bi"
    +resource "aws_secretsmanager_secret" "reports" {
    +  name = "NAME-reports"
    }
    +moved {
    +  from = aws_secretsmanager_secret.bi
    +  to   = aws_secretsmanager_secret.reports
    +}

list-reordered:
  with: [vpc]
  code: |
    locals {
    - zones = ["us-east-1a", "us-east-1b"]
    + zones = ["us-east-1b", "us-east-1a"]
    }
    resource "aws_subnet" "private" {
      count             = 2
      vpc_id            = aws_vpc.main.id
      availability_zone = local.zones[count.index]
      cidr_block        = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
    }

keys-changed-moved:
  aws: [5.100.0, 6.46.0]
  code: |
    resource "aws_ssm_parameter" "settings" {
    - for_each = { Host = "host", Port = "port" }
    + for_each = { host = "host", port = "port" }
      name     = "/NAME/${each.value}"
      type     = "String"
      value    = "unset"
    }
    +moved {
    +  from = aws_ssm_parameter.settings["Host"]
    +  to   = aws_ssm_parameter.settings["host"]
    +}
    +moved {
    +  from = aws_ssm_parameter.settings["Port"]
    +  to   = aws_ssm_parameter.settings["port"]
    +}

rule-type-swapped:
  with: [vpc]
  code: |
    resource "aws_security_group" "web" {
      name   = "NAME"
      vpc_id = aws_vpc.main.id
    }
    -resource "aws_security_group_rule" "https" {
    -  type        = "ingress"
    -  protocol    = "tcp"
    -  cidr_blocks = ["10.0.0.0/8"]
    +resource "aws_vpc_security_group_ingress_rule" "https" {
    +  ip_protocol = "tcp"
    +  cidr_ipv4   = "10.0.0.0/8"
      security_group_id = aws_security_group.web.id
      from_port         = 443
      to_port           = 443
    }

# Changed arguments

certificate-name-added:
  code: |
    resource "aws_acm_certificate" "site" {
      domain_name               = "NAME.example.com"
    + subject_alternative_names = ["www.NAME.example.com"]
      validation_method         = "DNS"
    }

http-api-cors:
  code: |
    resource "aws_apigatewayv2_api" "shop" {
      name          = "NAME"
      protocol_type = "HTTP"
    + cors_configuration {
    +   allow_origins = ["https://example.com"]
    + }
    }

vault-key:
  code: |
    resource "aws_kms_key" "backups" {}
    resource "aws_backup_vault" "main" {
      name        = "NAME"
    + kms_key_arn = aws_kms_key.backups.arn
    }

policy-description:
  with: [role]
  code: |
    resource "aws_iam_policy" "logs" {
      name        = "NAME"
    - description = "Write logs"
    + description = "Lets the function write its logs"
      policy      = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "logs:*", Resource = "*" }] })
    }
    resource "aws_iam_role_policy_attachment" "logs" {
      role       = aws_iam_role.main.name
      policy_arn = aws_iam_policy.logs.arn
    }

table-index-added:
  code: |
    resource "aws_dynamodb_table" "orders" {
      name         = "NAME"
      billing_mode = "PAY_PER_REQUEST"
      hash_key     = "id"
      attribute {
        name = "id"
        type = "S"
      }
    + attribute {
    +   name = "customer"
    +   type = "S"
    + }
    + global_secondary_index {
    +   name            = "by-customer"
    +   hash_key        = "customer"
    +   projection_type = "ALL"
    + }
    }

root-volume-grown:
  with: [vpc, subnets]
  code: |
    resource "aws_instance" "build" {
      ami           = "ami-12c6146b"
      instance_type = "t3.micro"
      subnet_id     = aws_subnet.a.id
      root_block_device {
    -   volume_size = 20
    +   volume_size = 50
      }
    }

tags-added:
  with: [vpc]
  code: |
    resource "aws_vpn_gateway" "office" {
      vpc_id = aws_vpc.main.id
    + tags   = { Team = "network" }
    }
    resource "aws_vpc_dhcp_options" "main" {
      domain_name_servers = ["AmazonProvidedDNS"]
    + tags                = { Team = "network" }
    }

subnet-group-by-name:
  with: [vpc, subnets]
  code: |
    resource "aws_db_subnet_group" "main" {
      name       = "NAME"
      subnet_ids = [aws_subnet.a.id, aws_subnet.b.id]
    }
    resource "aws_ssm_parameter" "group" {
      name  = "/NAME/group"
      type  = "String"
    - value = aws_db_subnet_group.main.id
    + value = aws_db_subnet_group.main.name
    }

dead-letters-added:
  code: |
    +resource "aws_sqs_queue" "dead" {
    +  name = "NAME-dead"
    +}
    resource "aws_sqs_queue" "jobs" {
      name           = "NAME"
    + redrive_policy = jsonencode({ deadLetterTargetArn = aws_sqs_queue.dead.arn, maxReceiveCount = 3 })
    }

# Defaults spelled out or turned off

file-system-defaults:
  code: |
    resource "aws_efs_file_system" "shared" {
      creation_token   = "NAME"
    + performance_mode = "generalPurpose"
    + throughput_mode  = "bursting"
    }

stream-defaults:
  code: |
    resource "aws_kinesis_stream" "clicks" {
      name             = "NAME"
      shard_count      = 1
    + retention_period = 24
    + encryption_type  = "NONE"
    }

source-check-off:
  with: [vpc, subnets]
  code: |
    resource "aws_network_interface" "router" {
      subnet_id         = aws_subnet.a.id
    + source_dest_check = false
    }

session-default:
  code: |
    resource "aws_iam_role" "deploy" {
      name                  = "NAME"
    + max_session_duration  = 3600
    + force_detach_policies = false
      assume_role_policy = jsonencode({
        Version   = "2012-10-17"
        Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
      })
    }

rule-turned-off:
  code: |
    resource "aws_cloudwatch_event_rule" "nightly" {
      name                = "NAME"
      schedule_expression = "cron(0 2 * * ? *)"
    + event_bus_name      = "default"
    + state               = "DISABLED"
    }

volume-type-default:
  code: |
    resource "aws_ebs_volume" "scratch" {
      availability_zone    = "us-east-1a"
      size                 = 50
    + type                 = "gp2"
    + multi_attach_enabled = false
    }

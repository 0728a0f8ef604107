# The cases that the mocks were developed against. cases.ts explains the format.

# Provider moves

network-4-to-5:
  aws: [4.67.0, 5.100.0]
  with: [vpc, subnets]
  code: &network |
    resource "aws_internet_gateway" "main" {
      vpc_id = aws_vpc.main.id
    }
    resource "aws_route_table" "public" {
      vpc_id = aws_vpc.main.id
    }
    resource "aws_route" "out" {
      route_table_id         = aws_route_table.public.id
      destination_cidr_block = "0.0.0.0/0"
      gateway_id             = aws_internet_gateway.main.id
    }
    resource "aws_route_table_association" "a" {
      subnet_id      = aws_subnet.a.id
      route_table_id = aws_route_table.public.id
    }
    resource "aws_security_group" "web" {
      name   = "NAME"
      vpc_id = aws_vpc.main.id
      ingress {
        from_port   = 443
        to_port     = 443
        protocol    = "tcp"
        cidr_blocks = ["10.0.0.0/8"]
      }
    }

network-5-to-6:
  aws: [5.100.0, 6.46.0]
  with: [vpc, subnets]
  code: *network

bucket-4-to-5:
  aws: [4.67.0, 5.100.0]
  with: [bucket]
  code: &bucket |
    resource "aws_s3_bucket_versioning" "main" {
      bucket = aws_s3_bucket.main.id
      versioning_configuration {
        status = "Enabled"
      }
    }
    resource "aws_s3_bucket_public_access_block" "main" {
      bucket            = aws_s3_bucket.main.id
      block_public_acls = true
    }
    resource "aws_s3_bucket_server_side_encryption_configuration" "main" {
      bucket = aws_s3_bucket.main.id
      rule {
        apply_server_side_encryption_by_default {
          sse_algorithm = "AES256"
        }
      }
    }
    resource "aws_s3_object" "readme" {
      bucket  = aws_s3_bucket.main.id
      key     = "readme.txt"
      content = "hello"
    }

bucket-5-to-6:
  aws: [5.100.0, 6.46.0]
  with: [bucket]
  code: *bucket

iam-4-to-5:
  aws: [4.67.0, 5.100.0]
  with: [role]
  code: &iam |
    data "aws_iam_policy_document" "read" {
      statement {
        actions   = ["s3:GetObject"]
        resources = ["*"]
      }
    }
    resource "aws_iam_policy" "read" {
      name   = "NAME"
      policy = data.aws_iam_policy_document.read.json
    }
    resource "aws_iam_role_policy_attachment" "read" {
      role       = aws_iam_role.main.name
      policy_arn = aws_iam_policy.read.arn
    }
    resource "aws_iam_instance_profile" "main" {
      name = "NAME"
      role = aws_iam_role.main.name
    }

iam-5-to-6:
  aws: [5.100.0, 6.46.0]
  with: [role]
  code: *iam

messaging-4-to-5:
  aws: [4.67.0, 5.100.0]
  code: &messaging |
    resource "aws_sqs_queue" "jobs" {
      name = "NAME"
    }
    resource "aws_sns_topic" "events" {
      name = "NAME"
    }
    resource "aws_sns_topic_subscription" "jobs" {
      topic_arn = aws_sns_topic.events.arn
      protocol  = "sqs"
      endpoint  = aws_sqs_queue.jobs.arn
    }

messaging-5-to-6:
  aws: [5.100.0, 6.46.0]
  code: *messaging

secrets-4-to-5:
  aws: [4.67.0, 5.100.0]
  code: &secrets |
    resource "aws_kms_key" "main" {
      enable_key_rotation = true
    }
    resource "aws_secretsmanager_secret" "db" {
      name       = "NAME"
      kms_key_id = aws_kms_key.main.arn
    }
    resource "aws_secretsmanager_secret_version" "db" {
      secret_id     = aws_secretsmanager_secret.db.id
      secret_string = "not-a-real-one"
    }
    resource "aws_ssm_parameter" "port" {
      name  = "/NAME/port"
      type  = "String"
      value = "5432"
    }

secrets-5-to-6:
  aws: [5.100.0, 6.46.0]
  code: *secrets

instance-4-to-5:
  aws: [4.67.0, 5.100.0]
  with: [vpc, subnets]
  code: &instance |
    resource "aws_instance" "web" {
      ami           = "ami-12c6146b"
      instance_type = "t3.micro"
      subnet_id     = aws_subnet.a.id
    }
    resource "aws_ebs_volume" "data" {
      availability_zone = aws_instance.web.availability_zone
      size              = 10
    }

instance-5-to-6:
  aws: [5.100.0, 6.46.0]
  with: [vpc, subnets]
  code: *instance

user-data-5-to-6:
  aws: [5.100.0, 6.46.0]
  code: |
    resource "aws_instance" "web" {
      ami                         = "ami-12c6146b"
      instance_type               = "t3.micro"
      user_data                   = "#!/bin/sh\necho hello\n"
      user_data_replace_on_change = true
    }

eip-domain-4-to-5:
  aws: [4.67.0, 5.100.0]
  code: |
    resource "aws_eip" "out" {
    - vpc    = true
    + domain = "vpc"
    }

eip-domain-5-to-6:
  aws: [5.100.0, 6.46.0]
  code: |
    resource "aws_eip" "out" {
    - vpc    = true
    + domain = "vpc"
    }

streams-5-to-6:
  aws: [5.100.0, 6.46.0]
  code: |
    resource "aws_dynamodb_table" "locks" {
      name         = "NAME"
      billing_mode = "PAY_PER_REQUEST"
      hash_key     = "id"
      attribute {
        name = "id"
        type = "S"
      }
    }
    resource "aws_kinesis_stream" "events" {
      name        = "NAME"
      shard_count = 1
    }

certificate-5-to-6:
  aws: [5.100.0, 6.46.0]
  with: [zone]
  code: |
    resource "aws_acm_certificate" "site" {
      domain_name       = "NAME.example.com"
      validation_method = "DNS"
    }
    resource "aws_route53_record" "proof" {
      for_each = { for option in aws_acm_certificate.site.domain_validation_options : option.domain_name => option }
      zone_id  = aws_route53_zone.main.zone_id
      name     = each.value.resource_record_name
      type     = each.value.resource_record_type
      records  = [each.value.resource_record_value]
      ttl      = 60
    }

containers-4-to-5:
  aws: [4.67.0, 5.100.0]
  code: &containers |
    resource "aws_ecr_repository" "app" {
      name = "NAME"
    }
    resource "aws_cloudwatch_log_group" "app" {
      name              = "/ecs/NAME"
      retention_in_days = 7
    }
    resource "aws_ecs_cluster" "main" {
      name = "NAME"
    }
    resource "aws_ecs_task_definition" "app" {
      family                = "NAME"
      container_definitions = jsonencode([{ name = "app", image = aws_ecr_repository.app.repository_url, memory = 128 }])
    }

containers-5-to-6:
  aws: [5.100.0, 6.46.0]
  code: *containers

balancer-5-to-6:
  aws: [5.100.0, 6.46.0]
  with: [vpc, subnets]
  code: |
    resource "aws_lb" "web" {
      name     = "NAME"
      internal = true
      subnets  = [aws_subnet.a.id, aws_subnet.b.id]
    }
    resource "aws_lb_target_group" "web" {
      name     = "NAME"
      port     = 80
      protocol = "HTTP"
      vpc_id   = aws_vpc.main.id
    }
    resource "aws_lb_listener" "web" {
      load_balancer_arn = aws_lb.web.arn
      port              = 80
      default_action {
        type             = "forward"
        target_group_arn = aws_lb_target_group.web.arn
      }
    }

database-id-4-to-5:
  aws: [4.67.0, 5.100.0]
  code: |
    resource "aws_db_instance" "main" {
      identifier        = "NAME"
      engine            = "postgres"
      instance_class    = "db.t3.micro"
      allocated_storage = 20
      username          = "app"
      password          = "not-a-real-one"
    }
    resource "aws_db_snapshot" "first" {
    - db_instance_identifier = aws_db_instance.main.id
    + db_instance_identifier = aws_db_instance.main.identifier
      db_snapshot_identifier = "NAME"
    }

# Renames

rename-queue:
  code: |
    -resource "aws_sqs_queue" "old" {
    +resource "aws_sqs_queue" "jobs" {
      name = "NAME"
    }

rename-queue-moved:
  code: |
    -resource "aws_sqs_queue" "old" {
    +resource "aws_sqs_queue" "jobs" {
      name = "NAME"
    }
    +moved {
    +  from = aws_sqs_queue.old
    +  to   = aws_sqs_queue.jobs
    +}

rename-gateway-moved:
  with: [vpc]
  code: |
    -resource "aws_internet_gateway" "this" {
    +resource "aws_internet_gateway" "main" {
      vpc_id = aws_vpc.main.id
    }
    +moved {
    +  from = aws_internet_gateway.this
    +  to   = aws_internet_gateway.main
    +}

rename-with-dependant:
  code: |
    -resource "aws_vpc" "this" {
    +resource "aws_vpc" "main" {
      cidr_block = "10.0.0.0/16"
    }
    resource "aws_subnet" "a" {
    - vpc_id     = aws_vpc.this.id
    + vpc_id     = aws_vpc.main.id
      cidr_block = "10.0.1.0/24"
    }

count-to-for-each:
  code: |
    resource "aws_iam_user" "team" {
    - count    = 2
    - name     = "NAME-${["ann", "bob"][count.index]}"
    + for_each = toset(["ann", "bob"])
    + name     = "NAME-${each.key}"
    }

count-to-for-each-half-moved:
  code: |
    resource "aws_cloudwatch_log_group" "app" {
    - count    = 2
    - name     = "NAME-${["web", "jobs"][count.index]}"
    + for_each = toset(["web", "jobs"])
    + name     = "NAME-${each.key}"
    }
    +moved {
    +  from = aws_cloudwatch_log_group.app[0]
    +  to   = aws_cloudwatch_log_group.app["web"]
    +}

count-added:
  code: |
    resource "aws_sns_topic" "alerts" {
    + count = 1
      name  = "NAME"
    }

moved-with-provider:
  aws: [5.100.0, 6.46.0]
  code: |
    -resource "aws_ecr_repository" "this" {
    +resource "aws_ecr_repository" "app" {
      name = "NAME"
    }
    +moved {
    +  from = aws_ecr_repository.this
    +  to   = aws_ecr_repository.app
    +}

# Changed arguments

bucket-name:
  code: |
    resource "aws_s3_bucket" "files" {
    - bucket = "NAME-a"
    + bucket = "NAME-b"
    }

subnet-range:
  with: [vpc]
  code: |
    resource "aws_subnet" "a" {
      vpc_id     = aws_vpc.main.id
    - cidr_block = "10.0.1.0/24"
    + cidr_block = "10.0.1.0/25"
    }

group-description:
  with: [vpc]
  code: |
    resource "aws_security_group" "web" {
      name        = "NAME"
      vpc_id      = aws_vpc.main.id
    + description = "Web servers"
    }

instance-size:
  code: |
    resource "aws_instance" "web" {
      ami           = "ami-12c6146b"
    - instance_type = "t3.micro"
    + instance_type = "t3.small"
    }

table-key:
  code: |
    resource "aws_dynamodb_table" "main" {
      name         = "NAME"
      billing_mode = "PAY_PER_REQUEST"
    - hash_key     = "id"
    + hash_key     = "pk"
      attribute {
    -   name = "id"
    +   name = "pk"
        type = "S"
      }
    }

template-version:
  aws: [6.46.0]
  code: |
    resource "aws_launch_template" "web" {
      name          = "NAME"
      image_id      = "ami-12c6146b"
    - instance_type = "t3.micro"
    + instance_type = "t3.small"
    }

task-image:
  code: |
    resource "aws_ecs_task_definition" "app" {
      family                = "NAME"
    - container_definitions = jsonencode([{ name = "app", image = "app:1", memory = 128 }])
    + container_definitions = jsonencode([{ name = "app", image = "app:2", memory = 128 }])
    }

rule-schedule:
  aws: [6.46.0]
  code: |
    resource "aws_cloudwatch_event_rule" "tick" {
      name                = "NAME"
    - schedule_expression = "rate(1 hour)"
    + schedule_expression = "rate(2 hours)"
    }

name-to-prefix:
  code: |
    resource "aws_sns_topic" "alerts" {
    - name        = "NAME"
    + name_prefix = "NAME"
    }

key-id:
  code: |
    resource "aws_kms_key" "main" {}
    resource "aws_kms_alias" "main" {
      name          = "alias/NAME"
    - target_key_id = aws_kms_key.main.id
    + target_key_id = aws_kms_key.main.key_id
    }

zone-id:
  with: [zone]
  code: |
    resource "aws_route53_record" "www" {
    - zone_id = aws_route53_zone.main.id
    + zone_id = aws_route53_zone.main.zone_id
      name    = "www.NAME.example.com"
      type    = "A"
      ttl     = 60
      records = ["192.0.2.1"]
    }

allocation-id:
  with: [vpc, subnets]
  code: |
    resource "aws_eip" "out" {
      domain = "vpc"
    }
    resource "aws_nat_gateway" "out" {
      subnet_id     = aws_subnet.a.id
    - allocation_id = aws_eip.out.id
    + allocation_id = aws_eip.out.allocation_id
    }

arn-by-reference:
  with: [role, bucket]
  code: |
    resource "aws_iam_role_policy" "read" {
      name = "read"
    - role = aws_iam_role.main.id
    + role = aws_iam_role.main.name
      policy = jsonencode({
        Version   = "2012-10-17"
    -   Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "arn:aws:s3:::NAME/*" }]
    +   Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "${aws_s3_bucket.main.arn}/*" }]
      })
    }

other-subnet:
  with: [vpc, subnets]
  code: |
    resource "aws_network_interface" "app" {
    - subnet_id = aws_subnet.a.id
    + subnet_id = aws_subnet.b.id
    }

# Defaults spelled out or turned off

queue-defaults:
  code: |
    resource "aws_sqs_queue" "jobs" {
      name                       = "NAME"
    + visibility_timeout_seconds = 30
    + fifo_queue                 = false
    }

key-defaults:
  aws: [6.46.0]
  code: |
    resource "aws_kms_key" "main" {
    + key_usage                = "ENCRYPT_DECRYPT"
    + customer_master_key_spec = "SYMMETRIC_DEFAULT"
    }

user-path:
  code: |
    resource "aws_iam_user" "ci" {
      name = "NAME"
    + path = "/"
    }

vpc-dns-off:
  code: |
    resource "aws_vpc" "main" {
      cidr_block         = "10.0.0.0/16"
    + instance_tenancy   = "default"
    + enable_dns_support = false
    }

repository-defaults:
  code: |
    resource "aws_ecr_repository" "app" {
      name                 = "NAME"
    + image_tag_mutability = "MUTABLE"
    + encryption_configuration {
    +   encryption_type = "AES256"
    + }
    }

public-ip-off:
  with: [vpc]
  code: |
    resource "aws_subnet" "public" {
      vpc_id                  = aws_vpc.main.id
      cidr_block              = "10.0.1.0/24"
      map_public_ip_on_launch = true
    }
    resource "aws_instance" "web" {
      ami                         = "ami-12c6146b"
      instance_type               = "t3.micro"
      subnet_id                   = aws_subnet.public.id
    + associate_public_ip_address = false
    }

volume-encrypted:
  code: |
    resource "aws_ebs_volume" "data" {
      availability_zone = "us-east-1a"
      size              = 10
    + encrypted         = true
    }

queue-encryption-off:
  code: |
    resource "aws_sqs_queue" "jobs" {
      name                    = "NAME"
    + sqs_managed_sse_enabled = false
    }

parameter-tier:
  code: |
    resource "aws_ssm_parameter" "port" {
      name  = "/NAME/port"
      type  = "String"
      value = "5432"
    + tier  = "Standard"
    }

default-left-out:
  code: |
    resource "aws_cloudwatch_log_group" "app" {
      name              = "NAME"
    - log_group_class   = "STANDARD"
    - retention_in_days = 0
    }

target-type:
  with: [vpc]
  code: |
    resource "aws_lb_target_group" "web" {
      name        = "NAME"
      port        = 80
      protocol    = "HTTP"
      vpc_id      = aws_vpc.main.id
    - target_type = "ip"
    }

subnet-public-off:
  aws: [6.46.0]
  with: [vpc]
  code: |
    resource "aws_subnet" "a" {
      vpc_id                  = aws_vpc.main.id
      cidr_block              = "10.0.1.0/24"
    + map_public_ip_on_launch = false
    }

# Code that a case can name under `with`, and that both of its sides then have.
vpc: |
  resource "aws_vpc" "main" {
    cidr_block = "10.0.0.0/16"
  }
subnets: |
  resource "aws_subnet" "a" {
    vpc_id            = aws_vpc.main.id
    cidr_block        = "10.0.1.0/24"
    availability_zone = "us-east-1a"
  }
  resource "aws_subnet" "b" {
    vpc_id            = aws_vpc.main.id
    cidr_block        = "10.0.2.0/24"
    availability_zone = "us-east-1b"
  }
role: |
  resource "aws_iam_role" "main" {
    name = "NAME"
    assume_role_policy = jsonencode({
      Version   = "2012-10-17"
      Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
    })
  }
bucket: |
  resource "aws_s3_bucket" "main" {
    bucket = "NAME"
  }
zone: |
  resource "aws_route53_zone" "main" {
    name = "NAME.example.com"
  }

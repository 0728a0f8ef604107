# Terraform 1.10.0 panics in templatefile() when the map of variables is unknown, as any variable is at validate.
terraform {
  required_version = ">= 0.12, != 1.10.0, != 1.10.1"
}

variable "settings" {
  type    = map(string)
  default = { hostname = "web-1" }
}

output "user_data" {
  value = templatefile("${path.module}/user-data.tpl", var.settings)
}

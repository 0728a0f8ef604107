terraform {
  required_version = "~> 0.13.0"
}

resource "null_resource" "bastion" {
  connection {
    host = "bastion.example.com"
  }

  provisioner "file" {
    content     = "StrictHostKeyChecking accept-new"
    destination = "$HOME/.ssh/config"
  }
}

output "id" {
  value = null_resource.bastion.id
}

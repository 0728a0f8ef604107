# Written in the syntax that every release reads, for a provider that exists only as a mock.
terraform {
  required_version = ">= 0.11"
}

data "examplecloud_zones" "all" {}

data "examplecloud_image" "base" {
  family = "debian"
}

resource "examplecloud_network" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "examplecloud_subnet" "zone" {
  count = "${length(data.examplecloud_zones.all.names)}"

  network_id = "${examplecloud_network.main.id}"
  zone       = "${element(data.examplecloud_zones.all.names, count.index)}"
  cidr_block = "${cidrsubnet(examplecloud_network.main.cidr_block, 8, count.index)}"
}

resource "examplecloud_server" "web" {
  image_id  = "${data.examplecloud_image.base.id}"
  subnet_id = "${element(examplecloud_subnet.zone.*.id, 0)}"

  disk {
    size = 20
  }
}

output "image" {
  value = "${data.examplecloud_image.base.id}"
}

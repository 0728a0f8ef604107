# The root's pin was raised on the belief that sub-modules inherit it. Pins intersect instead, so the two
# sub-modules still hold the whole to 0.13. And from 1.1 the bastion's upload breaks at apply, which no plan shows.
terraform {
  required_version = ">= 0.13.0"
}

module "bastion" {
  source = "./modules/bastion"
}

module "nodes" {
  source   = "./modules/nodes"
  for_each = { control = 3, worker = 2 }

  role       = each.key
  size       = each.value
  bastion_id = module.bastion.id
}

import { expect, test } from 'vitest';
import { planWith, rule, startHost } from '../cell.js';

const MODULE = `
provider "acme" {
  token = "x"
  retry { times = 3 }
}
data "acme_zones" "all" {
  filter {
    name   = "state"
    values = ["up"]
  }
}
data "acme_image" "later" {
  filter { values = [acme_server.web["a"].id] }
}
resource "acme_server" "web" {
  for_each = { a = 1, b = 2 }
  zone     = data.acme_zones.all.names[each.value]
  big      = 9007199254740993
  tags     = { name = each.key }
  disk { size = 10 }
  disk {
    size = "large"
    option { fast = true }
  }
  dynamic "nic" {
    for_each = [1, 2]
    content { slot = nic.value }
  }
  lifecycle { ignore_changes = [notes] }
}
resource "acme_dns" "web" {
  addresses = [for server in acme_server.web : server.address]
  disk      = acme_server.web["a"].disk[0].serial
  owner     = data.acme_zones.all.owner[0].email
  image     = data.acme_image.later.id
}`;

test.each(['0.12.31', '0.13.7', '1.3.9', '1.15.5', 'tofu 1.11.5'])(
  'plans a provider that nobody has on %s',
  async (release) => {
    const { errors, faults, resources } = await planWith(startHost(), release, MODULE, { acme: null });
    expect({ errors, faults }).toEqual({ errors: '', faults: [] });
    expect(resources['acme_server.web["b"]'].after).toMatchObject({
      tags: { name: 'b' },
      nic: [{ slot: 1 }, { slot: 2 }],
    });
    expect(resources['acme_dns.web'].after.owner).toMatch(/@example.com$/);
    expect(resources['acme_dns.web'].after_unknown.disk).toBe(true);
  },
);

test.each(['0.12.31', '1.15.5'])('adds what rules name on %s', async (release) => {
  const rules = [
    rule('acme_server', { address: '10.1.1.1', extra: { a: [1] }, disk: { serial: 's1' } }),
    rule('data.acme_zones', { names: ['x', 'y', 'z'] }, { filter: { name: 'state' } }),
  ];
  const { errors, faults, resources } = await planWith(startHost(), release, MODULE, { acme: null }, { rules });
  expect({ errors, faults }).toEqual({ errors: '', faults: [] });
  expect(resources['acme_server.web["a"]'].after).toMatchObject({ zone: 'y', extra: { a: [1] } });
  expect(resources['acme_dns.web'].after).toMatchObject({ addresses: ['10.1.1.1', '10.1.1.1'], disk: 's1' });
});

test('serves functions, ephemeral values, provider_meta and imports by identity', async () => {
  const module = `
terraform {
  required_providers {
    acme = { source = "hashicorp/acme" }
  }
  provider_meta "acme" { agent = ["x"] }
}
ephemeral "acme_secret" "db" { name = "db" }
resource "acme_db" "main" {
  password_wo = ephemeral.acme_secret.db.value
  region      = provider::acme::region_of("x", 1)
}
import {
  to       = acme_db.main
  identity = { name = "main" }
}`;
  const { errors, faults, resources } = await planWith(startHost(), '1.15.5', module, { acme: null });
  expect({ errors, faults }).toEqual({ errors: '', faults: [] });
  expect(resources['acme_db.main'].importing).toEqual({ identity: { name: 'main' } });
});

import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeTree } from '../../../helpers/tree.js';
import { openCell, rule, startHost } from './cell.js';

test('plans a vsphere and ignition module with quoted argument names', async () => {
  const module = {
    'main.tf': `
      provider "vsphere" { vsphere_server = "vcenter.invalid" }
      data "vsphere_datacenter" "dc" { name = "dc" }
      module "vm" {
        source     = "./vm"
        datacenter = "\${data.vsphere_datacenter.dc.id}"
      }
      resource "vsphere_tag" "tag" { name = "\${join(",", module.vm.addresses)}" }`,
    'vm/main.tf': `
      variable "datacenter" {}
      data "vsphere_virtual_machine" "template" { datacenter_id = "\${var.datacenter}" }
      data "ignition_file" "hostname" {
        count = 2
        content { content = "node-\${count.index}" }
      }
      data "ignition_config" "node" {
        count = 2
        files = ["\${data.ignition_file.hostname.*.id[count.index]}"]
      }
      resource "vsphere_virtual_machine" "vm" {
        count  = 2
        "name" = "node-\${count.index}"
        disk { size = "\${data.vsphere_virtual_machine.template.disks.0.size}" }
        vapp {
          properties = { "guestinfo.ignition.config.data" = "\${data.ignition_config.node.*.rendered[count.index]}" }
        }
      }
      output "addresses" { value = ["\${vsphere_virtual_machine.vm.*.network_interface.0.ipv4_address}"] }`,
  };
  const { resources, values } = await (
    await openCell(startHost().host, module, { vsphere: null, ignition: null })
  ).plan();
  const vm = 'module.vm.vsphere_virtual_machine.vm';
  expect(resources).toEqual([`${vm}[0]`, `${vm}[1]`, 'vsphere_tag.tag']);
  expect(values).toMatchObject({
    [`${vm}[1].name`]: 'node-1',
    [`${vm}[1].disk[0].size`]: expect.stringMatching(/^\d+$/),
    [`${vm}[1].vapp[0].properties["guestinfo.ignition.config.data"]`]: expect.not.stringMatching(/^unknown$/),
    'vsphere_tag.tag.name': 'unknown',
  });
});

test('every way of reading an attribute resolves', async () => {
  const module = `
    resource "x_t" "a" {
      list = ["p", "q"]
      meta { team = "red" }
      disk { size = 1.5 }
      both { k = "v" }
    }
    data "x_d" "late" { of = "\${x_t.a.id}" }
    resource "x_u" "b" {
      known   = "\${x_t.a.list[1]} \${x_t.a.meta["team"]} \${x_t.a.meta.team} \${x_t.a.disk.0.size} \${x_t.a.both.k}"
      nested  = "\${x_t.a.disk.0.uuid}"
      indexed = "\${x_t.a.ips[0]} \${x_t.a.labels["k"]} \${x_t.a.status.0.phase} \${x_t.a.both.0.k}"
      spliced = ["one", "\${x_t.a.ips}"]
      late    = "\${data.x_d.late.name}"
    }`;
  expect((await (await openCell(startHost().host, module, { x: null })).plan()).values).toMatchObject({
    'x_u.b.known': 'q red red 1.5 v',
    'x_u.b.nested': 'unknown',
    'x_u.b.indexed': 'unknown',
    'x_u.b.spliced': 'unknown',
    'x_u.b.late': 'unknown',
  });
});

test('data works with count, element and cidrsubnet, and rules override it', async () => {
  const module = `
    data "x_zones" "all" {}
    data "x_network" "main" {}
    data "x_setting" "port" { name = "port" }
    data "x_setting" "other" { name = "other" }
    resource "x_subnet" "each" {
      count = "\${length(data.x_zones.all.names)}"
      zone  = "\${element(data.x_zones.all.names, count.index)}"
      cidr  = "\${cidrsubnet(data.x_network.main.cidr_block, 8, count.index)}"
      ports = ["\${data.x_setting.port.value}", "\${data.x_setting.other.value}"]
    }
    resource "x_user" "u" { of = "\${x_subnet.each.0.gateway}" }`;
  const rules = [
    rule('data', 'x_setting', { value: 5432 }, { name: 'port' }),
    rule('data', 'x_setting', { value: 1 }),
    rule('resource', 'x_subnet', { gateway: 'gw' }),
  ];
  const { resources, values } = await (await openCell(startHost().host, module, { x: null }, rules)).plan();
  expect(resources).toHaveLength(4);
  expect(values).toMatchObject({
    'x_subnet.each[2].cidr': '10.0.2.0/24',
    'x_subnet.each[2].ports[0]': '5432',
    'x_subnet.each[2].ports[1]': '1',
    'x_user.u.of': 'gw',
  });
});

test('a 2.4 MB attribute makes the round trip', async () => {
  const text = 'héllo world '.repeat(190_000);
  const module = { 'main.tf': 'resource "x_t" "a" { text = "${file("big.txt")}" }', 'big.txt': text };
  const { values } = await (await openCell(startHost().host, module, { x: null })).plan();
  expect(values['x_t.a.text'] === text).toBe(true);
});

test('cells that run at once keep their own rules', async () => {
  const { host } = startHost();
  const module = 'data "x_d" "a" {}\nresource "x_t" "a" { v = "${data.x_d.a.v}" }';
  const cells = await Promise.all(
    ['1', '2'].map((v) => openCell(host, module, { x: null }, [rule('data', 'x_d', { v })])),
  );
  const plans = await Promise.all(cells.map((cell) => cell.plan()));
  expect(plans.map(({ values }) => values['x_t.a.v'])).toEqual(['1', '2']);
});

test('answers the input walk, and refreshes a prior state', async () => {
  const { dir, run, session } = await openCell(startHost().host, 'provider "x" { a = ["b"] }\nresource "x_t" "a" {}', {
    x: null,
  });
  const resources = {
    'x_t.a': { type: 'x_t', provider: 'provider.x', primary: { id: 'old', attributes: { id: 'old' } } },
  };
  writeTree({ 'terraform.tfstate': JSON.stringify({ version: 3, modules: [{ path: ['root'], resources }] }) }, dir);
  expect(await run('plan -no-color -input=true')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('No changes'),
  });
  expect(session.faults()).toEqual([]);
});

test('a broken stream is a fault, and closing leaves only the stub', async () => {
  const { host, scratchDir } = startHost();
  const { session } = await openCell(host, 'resource "x_t" "a" {}', { x: null });
  const path = join(Object.values(session.env)[0], '0');
  const idle = connect(path).on('error', () => {});
  const idleClosed = new Promise((resolve) => idle.resume().once('close', resolve));
  await once(connect(path).end('this is not a yamux frame').resume(), 'close');
  expect(session.faults()).toEqual([expect.stringMatching(/^The x mock failed.*Bad yamux data/)]);
  await host.close();
  await idleClosed;
  expect(readdirSync(scratchDir)).toEqual(['netrpc-stub-0']);
});

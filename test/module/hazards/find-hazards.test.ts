import { expect, test } from 'vitest';
import { scanHcl } from '../../../src/hcl/scan.js';
import { findHazards } from '../../../src/module/hazards/find-hazards.js';

const hazardsIn = (files) =>
  findHazards(
    'm',
    Object.entries(files).map(([path, text]) => scanHcl(path, text)),
  );
const resource = (body) => `resource "null_resource" "a" {\n${body}\n}\n`;
const upload = (destination, connection = 'host = "h"') =>
  resource(`provisioner "file" {\ndestination = ${destination}\n}\nconnection {\n${connection}\n}`);
const VALUES = `
locals {
  home = "$HOME"
  ssh  = "\${local.home}/.ssh"
  loop = local.loop
}
variable "tilde" { default = "~/app" }
variable "plain" { default = "/opt" }
`;

test.each([
  ['"$HOME/.ssh/id"', true],
  ['"~/id"', true],
  ['"/home/$USER/id"', true],
  ['"$${HOME}/id"', true],
  ['"$${HOME}/${var.plain}"', true],
  ['"~/${var.plain}"', true],
  ['local.ssh', true],
  ['"${local.ssh}/id"', true],
  ['"${var.tilde}"', true],
  ['var.on ? "/opt/id" : var.tilde', true],
  ['format("%s/id", local.home)', true],
  ['".ssh/id"', false],
  ['"${var.plain}/id"', false],
  ['"${var.unset}/id~"', false],
  ['"/tmp/${basename(var.tilde)}"', false],
  ['"/tmp/${lookup({ a = "$X" }, "b", "c")}"', false],
  ['"${pathexpand("~/${var.plain}")}"', false],
  ['pathexpand("~/id")', false],
  ['"C:/PROGRA~1/id"', false],
  ['local.loop', false],
  ['(local.ssh)', true],
  ['var.a ? "/a:b" : var.b ? "/opt" : "~/id"', true],
  ['var.mode == "~" ? "/a" : "/b"', false],
  ['"%{ if var.on }/opt%{ else }~%{ endif }/id"', true],
  ['"%{ for name in var.names }$HOME%{ endfor }"', true],
  ['"${var.on ? "~" : "/opt"}/id"', true],
  ['<<-E\n  ${local.home}/id\n  E', true],
  // Only 0.11 reads these.
  ['"${format(\\"%s/id\\", local.home)}"', true],
  ['"$HOME/${aws_instance.1st.id}"', true],
  ['"/opt/${aws_instance.1st.id}"', false],
])('destination = %s: %s', async (destination, flagged) => {
  const found = await hazardsIn({ 'm/main.tf': upload(destination), 'm/values.tf': VALUES });
  expect(found).toMatchObject(
    flagged ? [{ id: 'provisioner-remote-path', affects: '>= 1.1.0', file: 'm/main.tf', line: 3 }] : [],
  );
});

test("another folder's variable and a WinRM upload are left alone", async () => {
  expect(await hazardsIn({ 'm/main.tf': upload('var.tilde'), 'n/values.tf': VALUES })).toEqual([]);
  expect(await hazardsIn({ 'main.tf': upload('"$env:TEMP/id"', 'type = "winrm"') })).toEqual([]);
});

test('a shared script_path is reported once, in JSON too', async () => {
  const body = {
    connection: { host: 'h', script_path: '~/run.sh' },
    provisioner: [{ 'remote-exec': {} }, { 'remote-exec': {} }],
  };
  const found = await hazardsIn({ 'main.tf.json': JSON.stringify({ resource: { null_resource: { a: body } } }) });
  expect(found.map(({ message }) => message)).toEqual([expect.stringContaining('script_path "~/run.sh"')]);
});

test.each([
  ['~/.ssh/config', 'so apply fails.'],
  ['~/file', 'so a file is saved under the literal name "~", and'],
  ['/home/$USER/file', 'so a file is saved under the literal name "$USER", and'],
])('upload-folder-to-tilde: for %s, the hazard says "%s"', async (path, words) => {
  const [{ message }] = await hazardsIn({ 'main.tf': upload(`"${path}"`) });
  expect(message).toContain(words);
  expect(message.includes('apply fails')).toBe(words.includes('apply fails'));
});

test('the other rules', async () => {
  const text = `${resource('provisioner "remote-exec" {}\nprovisioner "local-exec" {}')}removed {\nprovisioner "local-exec" {}\n}\n`;
  expect(await hazardsIn({ 'main.tf': text })).toMatchObject([
    { id: 'provisioner-default-connection', line: 2 },
    { id: 'removed-provisioner-skipped', line: 6 },
  ]);
});

test('the message shows the path as far as it is known', async () => {
  const [{ message }] = await hazardsIn({ 'main.tf': upload('"${local.ssh}/é\\u0041/${var.unset}"') + VALUES });
  expect(message).toContain('"$HOME/.ssh/éA/…"');
});

test.each([
  ['no hostname', ['cloud {}'], [], 1],
  ['an empty one', ['cloud { hostname = "" }'], [], 1],
  ['a hostname', ['cloud { hostname = "h" }'], [], 0],
  ['a computed one', ['cloud { hostname = var.h }'], [], 0],
  ['the variable', ['cloud {}'], ['TF_CLOUD_HOSTNAME'], 0],
  ['an override', ['cloud {}', 'backend "local" {}'], [], 0],
])('a cloud block with %s', async (_name, blocks, env, count) => {
  const tofuFiles = blocks.map((block, index) => scanHcl(`${index}.tf`, `terraform {\n${block}\n}\n`));
  const called = scanHcl('m/main.tf', 'terraform {\ncloud {}\n}\n');
  expect(await findHazards('m', [...tofuFiles, called], { tofuFiles, env })).toHaveLength(count);
});

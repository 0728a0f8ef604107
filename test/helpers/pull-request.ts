import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { startServer } from './loopback.js';
import { writeTree } from './tree.js';

/** The environment of a job for a pull request, with a GitHub on loopback that keeps the comments it is sent. */
export async function startPullRequest() {
  const comments = [];
  const server = await startServer(async (request, response) => {
    if (request.method !== 'GET') comments.push(JSON.parse(await text(request)).body);
    response.end('[]');
  });
  onTestFinished(server.close);
  const env = {
    GITHUB_EVENT_NAME: 'pull_request',
    GITHUB_EVENT_PATH: join(writeTree({ 'event.json': '{ "pull_request": { "number": 1 } }' }), 'event.json'),
    GITHUB_API_URL: server.url,
    GITHUB_REPOSITORY: 'owner/name',
    GITHUB_TOKEN: 'ghs_CANARYtoken0123456789',
  };
  return { env, comments };
}

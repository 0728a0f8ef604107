// On a pull request tfmatrix is stricter, and it knows one by these variables. A test that wants them sets its own.
for (const name of Object.keys(process.env)) if (/^(GITHUB_|GITLAB_|CI_)/.test(name)) delete process.env[name];

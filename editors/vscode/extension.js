// Starts `cchealth server`, which decides for itself which files are Claude Code's.
const { execFile } = require("node:child_process");
const { homedir } = require("node:os");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

// By name and not by language: VS Code gives some of these files languages of their own.
const FILES = [{ scheme: "file", pattern: "**/*.{md,json,sh,bash,py,js,mjs,cjs,ts,mts}" }];

let client;

// A server with no input ends at once, and one that can't start says why.
function whyItCannotStart(command) {
  return new Promise((resolve) => {
    execFile(command, ["server"], { cwd: homedir() }, (error, _, said) => {
      const missing = `\`${command}\` was not found. Install cchealth with its \`server\` extra, or set cchealth.path.`;
      resolve(error && (error.code === "ENOENT" ? missing : said.trim() || error.message));
    }).stdin.end();
  });
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

async function start() {
  await stop();
  const command = vscode.workspace.getConfiguration("cchealth").get("path");
  const reason = await whyItCannotStart(command);
  if (reason) {
    vscode.window.showErrorMessage(reason);
    return;
  }
  // Windows looks for a program in the working folder first, so an untrusted one must not be that.
  const options = vscode.workspace.isTrusted ? {} : { cwd: homedir() };
  client = new LanguageClient("cchealth", { command, args: ["server"], options }, { documentSelector: FILES });
  await client.start();
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.commands.registerCommand("cchealth.restart", start),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("cchealth") && start()),
  );
  return start();
};

exports.deactivate = stop;

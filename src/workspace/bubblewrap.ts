import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { isInside } from "../util/files.js";
import { type Confinement, viewOf } from "./view.js";

const SYSTEM = ["/usr", "/opt", "/nix/store", "/run/current-system/sw"];
/** Links into /usr on most systems. Binding what they point at would go around a hidden folder. */
const TOP_LEVEL = ["/bin", "/sbin", "/lib", "/lib32", "/lib64"];
/** /etc also holds secrets, so only what toolchains and name lookups read is shown. */
const SETTINGS =
  /^(alternatives|ld[.-].*|passwd|group|nsswitch\.conf|hosts|resolv\.conf|localtime|os-release|protocols|services|ca-certificates|crypto-policies|java.*|python.*|fonts)$/;
const CERTIFICATES = ["ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust"];

/** The words that go before a command to run it under bubblewrap. */
export function bubblewrapPrefix({ root, base, work, skills, network }: Confinement): string[] {
  const links = TOP_LEVEL.filter(isLink);
  const settings = [...readdirSync("/etc").filter((name) => SETTINGS.test(name)), ...CERTIFICATES];
  const system = [...SYSTEM, ...TOP_LEVEL.filter((path) => !isLink(path)), ...settings.map((name) => `/etc/${name}`)];

  const mounts: string[] = [];
  const bound: string[] = [];
  const covered: string[] = [];
  for (const { path, visible } of viewOf(system, root)) {
    if (visible) {
      mounts.push("--ro-bind", path, path);
      bound.push(path);
      continue;
    }
    // A bound folder may itself be a link, as /opt is on some systems, so the cover goes where the path shows.
    for (const folder of bound) {
      const real = realpathSync(folder);
      if (!isInside(real, path)) continue;
      const shown = join(folder, path.slice(real.length));
      if (covered.some((cover) => isInside(cover, shown) && cover.length >= folder.length)) continue;
      mounts.push("--tmpfs", shown);
      covered.push(shown);
    }
  }

  return [
    ...["bwrap", "--unshare-all", ...(network ? ["--share-net"] : []), "--hostname", "sandbox"],
    ...["--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
    ...links.flatMap((path) => ["--symlink", readlinkSync(path), path]),
    ...mounts,
    ...nodeLaunchers(bound, covered),
    ...["--tmpfs", base, "--bind", work, work, "--ro-bind-try", skills, skills],
    ...[...covered, base, "/proc", "/"].flatMap((path) => ["--remount-ro", path]),
    ...["--setenv", "HOME", "/tmp", "--setenv", "TMPDIR", "/tmp", "--chdir", work, "--"],
  ];
}

/** npm and npx are links beside node. Where only node itself is bound, they are made again. */
function nodeLaunchers(bound: string[], covered: string[]): string[] {
  const folder = dirname(realpathSync(process.execPath));
  const around = (paths: string[]) => paths.some((path) => isInside(path, folder));
  if (around(bound) && !around(covered)) return [];
  return ["npm", "npx"]
    .map((name) => join(folder, name))
    .filter(isLink)
    .flatMap((path) => ["--symlink", readlinkSync(path), path]);
}

function isLink(path: string): boolean {
  return existsSync(path) && lstatSync(path).isSymbolicLink();
}

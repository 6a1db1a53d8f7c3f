import { ResourceNotFoundError } from "@modelcontextprotocol/server";
import { screenOf } from "../project/heldout-screen.js";
import type { Project } from "../project/project.js";
import type { StoredFile } from "../util/files.js";

interface Resource {
  about: { uri: string; name: string; description?: string; mimeType: string };
  file: StoredFile;
}

/** Every file of every usable skill. An address is only ever looked up in this list, never opened as a path. */
export async function resourcesOf(project: Project): Promise<Resource[]> {
  const screen = await screenOf(project);
  const resources = project.skills
    .filter(({ valid }) => valid)
    .map(screen.skill)
    .flatMap(({ name, entry, description, files }) =>
      Object.entries(files).map(([path, file]): Resource => {
        const parts = path === entry ? [name] : [name, ...path.split("/")];
        const about = {
          uri: `ratchet://skill/${parts.map(encodeURIComponent).join("/")}`,
          name: parts.join("/"),
          ...(path === entry && { description }),
          mimeType: typeOf(path, file),
        };
        return { about, file };
      }),
    );
  return [...new Map(resources.map((resource) => [resource.about.uri, resource])).values()];
}

type Content = { uri: string } & ({ text: string } | { blob: string });

export async function contentOf(project: Project, uri: string): Promise<Content> {
  const found = (await resourcesOf(project)).find(({ about }) => about.uri === uri);
  if (!found) throw new ResourceNotFoundError(uri);
  const { encoding, content } = found.file;
  const place = { uri, mimeType: found.about.mimeType };
  return encoding === "utf8" ? { ...place, text: content } : { ...place, blob: content };
}

function typeOf(path: string, { encoding }: StoredFile): string {
  return encoding !== "utf8" ? "application/octet-stream" : /\.md$/i.test(path) ? "text/markdown" : "text/plain";
}

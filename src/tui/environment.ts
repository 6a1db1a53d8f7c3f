const isSet = (value: string | undefined): boolean => value !== undefined && value !== "0" && value !== "false";

/** Whether a stream is a terminal on which the cursor can be moved. */
export function isTerminal(stream: { isTTY?: boolean }): boolean {
  return Boolean(stream.isTTY) && process.env.TERM !== "dumb";
}

/** Some CI systems give a job a terminal, and keep every frame in its log. */
export function isCi(): boolean {
  return isSet(process.env.CI) || isSet(process.env.CONTINUOUS_INTEGRATION);
}

export function hasColour(stream: NodeJS.WriteStream): boolean {
  return !process.env.NO_COLOR && stream.hasColors();
}

/** React picks its slow development build as it loads, unless told otherwise. Our child processes must not be told. */
export async function withReact<T>(load: () => Promise<T>): Promise<T> {
  const { NODE_ENV } = process.env;
  process.env.NODE_ENV = "production";
  try {
    return await load();
  } finally {
    if (NODE_ENV === undefined) delete process.env.NODE_ENV;
    else process.env.NODE_ENV = NODE_ENV;
  }
}

import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print } from "../output";

export function createToken(name: string): Promise<number> {
  return withConnection(async ({ api }) => {
    print((await api.tokens.create.mutate({ name })).token);
    return EXIT.ok;
  });
}

export const STATUS = {"E_LOGIN":401,"E_QUOTA":500};

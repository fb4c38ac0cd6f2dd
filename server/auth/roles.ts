export { holds, roleIn, ROLES, weakerOf, type Role } from "@/server/base/roles";

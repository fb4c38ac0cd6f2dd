node -p 'require("./tickets.json").reduce((sum, { hours }) => sum + hours, 0)' > total.txt

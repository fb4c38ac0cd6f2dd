const same = (a, b) => a.email.trim().toLowerCase() === b.email.trim().toLowerCase();

export function duplicates(customers) {
  return customers.flatMap((customer, index) => {
    const first = customers.findIndex((other) => same(customer, other));
    return first < index ? [[customers[first].id, customer.id]] : [];
  });
}

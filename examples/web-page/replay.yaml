# A scripted model: each entry is one reply.
- calls:
    - { tool: read_file, args: { path: public/index.html } }
- calls:
    - tool: edit_file
      args:
        path: public/index.html
        old: "  </main>"
        new: |2-
              <form>
                <label for="email">Hear when new seeds arrive</label>
                <input id="email" type="email" required />
                <button>Join the list</button>
              </form>
              <p role="status"></p>
            </main>
            <script src="sign-up.js"></script>
    - tool: write_file
      args:
        path: public/sign-up.js
        content: |
          document.querySelector("form").addEventListener("submit", (event) => {
            event.preventDefault();
            const { value } = document.querySelector("#email");
            document.querySelector("[role=status]").textContent = `Thank you. We will write to ${value}.`;
          });
- calls:
    - { tool: finish, args: { summary: The page has a sign-up form that thanks the visitor. } }

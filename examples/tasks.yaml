# Tasks for the example handbook:
#   threadlore bench examples/tasks.yaml --folder examples/handbook
# `expected` lists phrases that the answer should hold, and `expected_files` what it should cite.
# The warm arm asks `reworded` where a task has it, so that the wiki is tried too.
tasks:
  # Finding a fact
  - id: annual-leave
    category: fact
    prompt: How many days of annual leave do I get?
    reworded: What is the yearly allowance of paid leave?
    expected: ["28"]
    expected_files: [people/leave-policy.md]

  - id: hotel-limit
    category: fact
    prompt: How much may I spend on a hotel elsewhere in Europe?
    expected: ["180"]
    expected_files:
      - {path: finance/travel-and-expenses.pdf, pages: [2]}

  - id: march-travel
    category: fact
    prompt: What did we spend on travel in March?
    expected: ["1,250"]
    expected_files: [finance/expenses-2026.csv]

  - id: carry-over-2023
    category: fact
    prompt: Under the 2023 leave policy, when did carried-over days expire?
    expected: [June]
    expected_files: [archive/leave-policy-2023.md]

  # Carrying out a procedure
  - id: claim-expenses
    category: procedure
    prompt: How do I get my money back for a train ticket that I bought for work?
    expected: [receipt, Perch, 30 days]
    expected_files:
      - {path: finance/travel-and-expenses.pdf, pages: [3]}

  - id: release
    category: procedure
    prompt: What are the steps to release the shop to production?
    reworded: How does a change to the shop get released?
    expected: [kitectl deploy staging, --canary, kitectl promote]
    expected_files: [engineering/releasing.md]

  - id: new-starter
    category: procedure
    prompt: Someone joins my team next month. What must I do before their first day?
    expected: [laptop, Keyring, buddy]
    expected_files: [people/onboarding-checklist.docx]

  - id: stolen-laptop
    category: procedure
    prompt: My laptop was stolen. What do I do?
    expected: ["#it-help", Sign out everywhere, police]
    expected_files: [it/accounts-and-laptops.md]

  # What a change would affect
  - id: stockroom-offline
    category: impact
    prompt: What stops working if we take Stockroom offline for an hour?
    reworded: Which systems are hit when Stockroom is down?
    expected: [checkout, Labeller]
    expected_files: [engineering/systems.md]

  - id: rename-column
    category: impact
    prompt: I want to rename a column in the orders table. What could break, and who should know?
    expected: [Nightowl, Finance]
    expected_files: [engineering/systems.md]

  - id: leave-pretendpay
    category: impact
    prompt: What would it mean for us to replace Pretendpay with another payment provider?
    expected: [Till, 90 days, "1,500"]
    expected_files:
      - engineering/systems.md
      - {path: finance/suppliers.pdf, pages: [1, 2]}

  - id: lose-spar-supplier
    category: impact
    prompt: Which kites could we no longer repair if SKU-4471 ran out, and who supplies it?
    expected: [Skylark, Petrel, Nonesuch Carbon]
    expected_files:
      - customers/returns-and-repairs.md
      - {path: finance/suppliers.pdf, pages: [2]}

  # Tracing a problem
  - id: till-502
    category: troubleshooting
    prompt: Checkout fails with TILL-502 but Pretendpay is up. What do I do, and has it happened before?
    expected: [certificate, kitectl till renew-cert, February]
    expected_files: [engineering/on-call-runbook.txt, engineering/incident-2026-02-14.md]

  - id: vpn-417
    category: troubleshooting
    prompt: The VPN says VPN-417. What is wrong?
    reworded: How do I fix error VPN-417?
    expected: [expired, Renew certificate]
    expected_files: [it/accounts-and-laptops.md]

  - id: missing-export
    category: troubleshooting
    prompt: Finance got no sales export this morning. Why might that be, and how do I fix it?
    expected: [locked, kitectl nightowl rerun]
    expected_files: [engineering/on-call-runbook.txt]

  - id: claim-came-back
    category: troubleshooting
    prompt: My claim came back as "Needs receipt" although I attached the card slip. Why?
    expected: [itemised]
    expected_files:
      - {path: finance/travel-and-expenses.pdf, pages: [3]}

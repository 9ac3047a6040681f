"""Each case is `what the answer says <- what its quote says`."""

import pytest

from core.figures.check import Grounds, unsupported
from core.figures.matching import Source, stated_powers

RIGHT = """
Capex was 1577. <- Capex | 1,577
Capex was $1,577. <- Capex | (1577)
Es waren 1.577 Stück. <- We sold 1,577 of the units.
C'est 1 577,50 €. <- The fee is €1,577.50.
The fee is CHF 1,577.50. <- Die Gebühr beträgt CHF 1'577.50.
The fee is €1,577.50. <- Die Gebühr beträgt 1.577,50 €.
The fee is 1.577 €. <- Die Gebühr beträgt 1.577 €.
The fee is €1,577. <- Плата 1\u202f577 евро.
It is ₹1,234,567. <- It is ₹12,34,567.
It is 25 days. <- الإجازة ٢٥ يوما
It is 25 days. <- 休暇は２５日です
The rate is $0.45. <- Mileage | .45
The rate is 45 cents. <- Mileage is $0.45 a mile.
It is $50. <- It is $50.00.
It is €50. <- Es kostet 50,- €.
The loss was -$3.2 million. <- a loss of $(3.2) million
Revenue was $1.2 billion. <- Revenue was $1,200 million.
Revenue was $1.2bn. <- Revenue was $1,234,000,000.
Revenue was $1,200M. <- Revenue was $1.2 billion.
Der Umsatz betrug 1,2 Mrd. USD. <- Revenue was $1.2 billion.
Выручка составила 1,2 млрд долларов. <- Revenue was $1.2 billion.
Fueron 1.200 millones. <- Revenue was $1.2 billion.
Fueron 1,2 mil millones. <- Revenue was $1.2 billion.
收入为12亿美元。 <- Revenue was $1.2 billion.
It was 120 million yen. <- 売上は1億2000万円でした。
It was 15,000 won. <- 1만5000원
It was 2.5 million rupees. <- Rs 25 lakh
The budget is 50k. <- The budget is 50,000.
3M sold 40 units. <- 3M Company sold 40 units.
It is between $1.2 and $1.5 billion. <- from $1,200 million to $1,500 million
It is $1.2–1.5 billion. <- from 1.2 billion to 1.5 billion
It is about 1,600. <- It is 1,577.
It is over 1,500. <- It is 1,577.
Es sind rund 1.600. <- It is 1,577.
It is 1,577. <- It is 1,576.84.
It is 12.3%. <- Margin | 12.34 %
It is 12.4%. <- Margin | 12.35 %
It is 3%. <- It is 2.6%.
It is 15%. <- Discount | 0.15
It is 15 percent. <- It is 15%.
Es sind 15 Prozent. <- It is fifteen per cent.
It is 0.5%. <- It rose 50 basis points.
It is 50%. <- You get half of the pay.
It is 1.5 days. <- You get 1½ days.
It is 75%. <- You get 3/4 of the pay.
Support is 24/7. <- open 24 hours a day, 7 days a week
It is 25 days. <- You get twenty-five days.
It is twenty-five days. <- You get 25 days.
It is 125. <- one hundred and twenty five
It is 2,500,000. <- two million five hundred thousand
It is $2 million. <- two million dollars
It is 20 to 30. <- between twenty and thirty
It is 2 courses of 3 days. <- two three-day courses
It is 25 days. <- Es gibt fünfundzwanzig Tage.
It is 250. <- zweihundertfünfzig
It is 95 days. <- quatre-vingt-quinze jours
It is 75 days. <- soixante-quinze jours
It is 35 days. <- treinta y cinco días
It is 16 days. <- dieciséis días
It is 28 days. <- ventotto giorni
It is 22 days. <- tweeëntwintig dagen
It is 25 days. <- в течение двадцати пяти дней
It is 25 days. <- 二十五天
It is on the 5th floor. <- the fifth floor
It is on the 14th floor. <- the fourteenth floor
It was in Q3. <- in the third quarter
There are two ways, and one is quicker. <- You get 25 days.
Once payment is due, seize the day. <- Pay within 30 days.
It is 12 months. <- Notice is one year.
It is 2 weeks. <- Notice is 14 days.
It is 48 hours. <- Reply within two days.
It is every 12 months. <- It is reviewed annually.
It is 1 week. <- Give a week's notice.
It costs $0. <- It is free.
They lapse on March 31. <- They lapse on 31 March.
It ran 18 July to 30 September 2013. <- Survey of July 18-September 30, 2013.
It ran July 18-September 30, 2013. <- It ran from July 18 to September 30, 2013.
They lapse on 31 March 2026. <- Deadline | 2026-03-31
They lapse on the 31st of March, 2026. <- Deadline 3/31/26
They lapse on 2026-03-31. <- Frist: 31.03.2026
They lapse on 31 March. <- Frist ist der 31.03. jedes Jahres.
They lapse on 31/03. <- They lapse on 31 March.
Sie verfallen am 31. März 2026. <- They lapse on March 31, 2026.
Ils expirent le 1er août 2026. <- They lapse on 1 Aug. 2026.
Caducan el 31 de marzo de 2026. <- 31-Mar-2026
Срок — 31 марта 2026 года. <- March 31st, 2026
截止日期是2026年3月31日。 <- It is due on 31 March 2026.
It is due on 31 March 2026. <- 2026년 3월 31일
It is due on 31 March 2026. <- Määräaika on 31. maaliskuuta 2026.
Määräaika on 31. maaliskuuta 2026. <- It is due on 31 March 2026.
It is on 3 April 2026. <- 03/04/2026
It is on 4 March 2026. <- 03/04/2026
It runs 3–5 March. <- from 3 March to 5 March
It starts on 3 March. <- March 3-5
It was in March 2026. <- on 14 March 2026
It was in March 2026. <- 2026-03 | 412.50
It was on December 31, 2022. <- Year ended December 31, | 2022 | 2021
It was in FY22. <- fiscal 2022
It was in 2022. <- FY22
It was in 4Q18. <- the fourth quarter of 2018
收入约为12亿美元。 <- Revenue was $1,234 million.
It was in 2025–26. <- the years 2025 and 2026
Up to 5 may be carried over. <- Carry over 5.
In March 12 people joined. <- March | 12
It closes at 5 pm. <- It closes at 17:00.
It closes at 17:30. <- It closes at 5.30 p.m.
Es schließt um 17.30 Uhr. <- It closes at 5:30 PM.
Il ferme à 17h30. <- It closes at 17:30.
It is open from 9 am to 5 pm. <- We work 9 to 5.
It is open 09:00–17:00. <- 9am-5pm
It closes at 12:00. <- It closes at noon.
It began at 09:14 on 14 February. <- 2026-02-14T09:14:03Z
See clause 4.2. <- 4.2 Notice must be written.
See section 101(2)(b). <- under s. 101(2)(b)
See section 101(2). <- 101. Notice (2) It must be written.
See § 4.2.1. <- Section 4.2.1.
Use version 1.2.10. <- Install v1.2.10 first.
Order SKU-4471. <- SKU 4471
Call 555-0142. <- Phone: (555) 0142
Call +44 20 7946 0958. <- Phone: +44 20 7946 0958
Connect to 10.0.3.17:8443. <- host 10.0.3.17, port 8443
Open https://wiki.example.com/hr. <- See wiki.example.com/hr/ for more.
1. Ask your manager. <- Ask your manager.
- **2)** Ask your manager. <- Ask your manager.
### Step 3: ask <- Ask your manager.
Do this: (1) ask, (2) wait. <- Ask, then wait.
| 4 | Ask your manager | <- Ask your manager.
The room is 20 m². <- Area | 20 sqm
The ratio is 0.01. <- Ratio | 0.014249
Open https://example.com/a_b-c. <- See https://example.com/a\\_b\\-c for more.
Open https://example.com/a\\_b. <- See https://example.com/a_b for more.
It is 21 days. <- Notice (weeks) | 3
It is 3 weeks at least. <- Notice is 3 to 5 weeks.
It is €140. <- Hotels cost 140 euros.
It is 15 an hour. <- It is $15 per hour.
It is $25 a day. <- Buy a $25 day pass.
It rose in the third quarter. <- for the three months ended in June
It is $25 + $3.75 = $28.75. <- The fee is $25, and the tax $3.75.
It is $25 fee + $3.75 tax = **$28.75**. <- The fee is $25, and the tax $3.75.
It is $28.75 ($25 + $3.75 = $28.75). <- The fee is $25, and the tax $3.75.
It is $28.75 = $25 + $3.75. <- The fee is $25, and the tax $3.75.
- Growth: (1,577 − 1,373) / 1,373 = 204 / 1,373 ≈ 14.9% <- Capex | 1,577 | 1,373
Margin = 1,577 / 32,765 × 100 = 4.8%. <- Capex 1,577 of the sales of 32,765
The mean is (1,577 in 2018 + 1,373 in 2017) / 2 = 1,475. <- 2018 | 1,577 | 2017 | 1,373
It is $1.2 billion + $300 million = $1.5 billion. <- $1.2 billion and $300 million
The share is 328.1 / 900.0 = 36.5%. <- It paid $328.1 million of $900.0 million.
It is 3 nights x €140/night = €420. <- 3 nights at €140
It is 15% × $200 = $30. <- 15% of $200
It is 25 + 5 = 30 × 2 = 60. <- 25 and 5
It is 2 weeks + 3 days = 17 days. <- 2 weeks and 3 days
It is 2026 − 2023 = 3 years. <- from 2023 to 2026
**Ratio** – (30-5)/5=5.0 <- 30 and 5
It is -5 + 30 = 25. <- a loss of 5 and a gain of 30
Family: 2 adults + 1 child = 4 tokens. <- 2 adults + 1 child = 4 tokens
"""

WRONG = """
5 in You get 5 days. <- You get 2.5 days.
5 in You get 5 days. <- You get .5 days.
25 in You get 25 days. <- You get 2.5 days.
15% in It is 15%. <- It is 1.5%.
3 in Notice is 3 months. <- Notice is 3 weeks.
2022 in It was 2022. <- It was 12022.
1,578 in Capex was 1,578. <- Capex | 1,577
157 in Capex was 157. <- Capex | 1,577
577 in Capex was 577. <- Capex | 1,577
1,600 in Capex was 1,600. <- Capex | 1,577
1.577 in The rate is 1.577. <- The total is 1,577.
2,000 in It is about 2,000. <- It is 1,577.
30 in You get 30 days. <- You get 25 days.
30 in You get about 30 days. <- You get 25 days.
2 in You get 2 days. <- You get 1.5 days.
thirty in You get thirty days. <- You get 25 days.
five in You get five days. <- You get three days.
dreißig in Es gibt dreißig Tage. <- Es gibt 25 Tage.
three million in It cost three million. <- It cost $2 million.
20 in You get 20 days. <- You get twenty-five days.
5 in You get 5 days. <- Es gibt fünfundzwanzig Tage.
25 in You get 25 weeks. <- You get 25 days.
3 in It is 3 weeks. <- Notice is 14 days.
1 in It is 1 day. <- You get a refund in 5 days.
1.2 million in It was $1.2 million. <- It was $1.2 billion.
1.2 in It was $1.2M. <- It was $1.2B.
1.2 in It was $1.2. <- It was $1.2 billion.
1.3 billion in It was $1.3 billion. <- It was $1,234 million.
1,577 billion in It was $1,577 billion. <- It was $1,577 million.
1.2 billion in It was $1.2 billion. <- We have 1,200 staff.
13亿 in 收入为13亿美元。 <- Revenue was $1.2 billion.
12.5% in It is 12.5%. <- It is 12.34%.
1.5% in It is 1.5%. <- It is 15%.
15% in It is 15%. <- It is 0.15%.
2023 in It was in 2023. <- It was in 2022.
2020 in It was around 2020. <- It was in 2022.
23 in It was in FY23. <- fiscal 2022
4 in It was in Q4. <- in the third quarter
30 March in They lapse on 30 March. <- They lapse on 31 March.
31 May in They lapse on 31 May. <- They lapse on 31 March.
31 March in They lapse on 31 March. <- They lapse within 31 days of the year's end.
31 March 2027 in They lapse on 31 March 2027. <- They lapse on 31 March 2026.
1 March in It is on 1 March. <- from 1 April to 31 March
2026-04-03 in It is on 2026-04-03. <- It is on 4 March 2026.
4 March 2026 in It is on 4 March 2026. <- Termin: 03.04.2026
April 2026 in It was in April 2026. <- on 14 March 2026
3–6 March in It runs 3–6 March. <- from 3 March to 5 March
2026年3月30日 in 截止日期是2026年3月30日。 <- 31 March 2026
6 pm in It closes at 6 pm. <- It closes at 17:00.
5 am in It closes at 5 am. <- It closes at 5 pm.
17:45 in It closes at 17:45. <- It closes at 17:30.
4.3 in See clause 4.3. <- 4.2 Notice must be written.
4.2 in See clause 4.2. <- 4.21 Notice must be written.
4.1 in See clause 4.1. <- Clause 4.10 applies.
101(3) in See section 101(3). <- under section 101(2)
101(2)(c) in See section 101(2)(c). <- under section 101(2)(b)
1.2.11 in Use version 1.2.11. <- Install v1.2.10 first.
4472 in Order SKU-4472. <- SKU-4471
0143 in Call 555-0143. <- Phone: 555-0142
30 in 1. Wait 30 days. <- Wait 25 days.
https://example.net/?q=pay in Open https://example.net/?q=pay. <- See https://example.com.
three in Notice is three months. <- Notice is three weeks.
one in Notice is one month. <- Notice is one week.
3 in Notice is 3 months. <- Notice is 3 to 5 weeks.
three in Notice is three months. <- Notice is three to five weeks.
3 in Notice is 3 months. <- Notice (weeks) | 3
15% in It is 15%. <- It is 15 days.
15 in It is 15 days. <- It is 15%.
140 in It is 140 dollars. <- It is 140 euros.
140 in It is $140 a night. <- It is €140 a night.
140 in You get 140 days. <- Hotel | EUR 140
0.02 in The ratio is 0.02. <- Ratio | 0.014249
29.75 in It is $25 + $3.75 = $29.75. <- The fee is $25, and the tax $3.75.
28.76 in It is $25 + $3.75 = $28.76. <- The fee is $25, and the tax $3.75.
20 in It is 25 + 5 = 20 days. <- 25 days, 5 days or 20 days
4.75 in It is $25 + $4.75 = $29.75. <- The fee is $25, and the tax $3.75.
1.5 million in It is $1.2 billion + $0.3 billion = $1.5 million. <- $1.2 billion, $0.3 billion
"""


def failing(sentence, quote, header="", computed=False):
    source = Source(quote, header, computed)
    grounds = Grounds([(0, len(sentence))], [source], powers=stated_powers(sentence))
    return unsupported(sentence, grounds)


@pytest.mark.parametrize("case", RIGHT.strip().split("\n"))
def test_a_right_figure_passes_in_any_spelling(case):
    assert failing(*case.split(" <- ")) == []


@pytest.mark.parametrize("case", WRONG.strip().split("\n"))
def test_a_wrong_figure_is_named(case):
    figure, _, pair = case.partition(" in ")
    assert failing(*pair.split(" <- ")) == [figure]


def test_operands_may_not_leave_out_different_scales():
    source = "It paid $300 thousand of $900 million."
    assert {"300", "900"} <= set(failing("The share is 300 / 900 = 33%.", source))


@pytest.mark.parametrize(
    ("sentence", "figures"),
    [
        ("That is 31 with holidays.", ["31"]),
        ("It takes 12 people and 37 desks.", ["12", "37"]),
        ("It was said on 31 December 2026 at 3:37.", []),
        ("It holds for 2026.", []),
    ],
)
def test_the_time_in_a_title_supports_no_number_that_happens_to_be_in_it(sentence, figures):
    title = Source("leave.md; file time 2026-12-31, 03:37", is_heading=True)
    assert unsupported(sentence, Grounds([(0, len(sentence))], [title])) == figures

"""Words that speak of no subject. A rule made of them gives no private conversation away."""

import re

from core.library.search.keyword.terms import terms

WORDS = """
a about above after again all already also alongside always an and another any anything are as at
be because been before below best better between both but by can cannot could did do does doing
don each either else even ever every everything few fewer first for from had has have he her here
how i if in inside instead into is it its just last least less like made many may me more most much
must my neither never next no none nor not nothing of off on once one only or other our out over
own per rather s same several she should since so some someone something such t than that the their
them then there these they this those through to too two three four five ten under unless until up
us very was we were what when whenever where whether which while who why will with within without
would yes you your took taken kept left shown told known chose chosen
abbreviation acknowledge acronym add address admit advice agree alternative ambiguous american
amount answer apologise apologize apology apply approximate archived ask asker assume assumption
attach avoid background base begin block bold brief briefly british bullet calculate calculation
call case caveat change check choose citation cite claim clarify clause clear clearly close code
column command compare comparison complete concise condition confirm conflict contact context
convert copy correct country cover currency current date day deadline decimal default define
definition depend describe detail differ difference direct directly disagree disclaimer document
double draft earlier edition effect effective emoji end ensure estimate evidence exact exactly
example exception exist expand explain explanation explicit explicitly fact figure file filler find
flag folder follow form formal format formatting found friendly full gave give given greeting guess
heading headline highlight hour identify imperial include indicate informal information instruction
introduction invent iso item jargon keep key know label language later latest lead length limit line
link list long longer look main make mark match maximum mean mention metric minimum missing month
name need neutral new newer newest note number numbered offer old older omit open option order
original outdated owner padding page paragraph paraphrase part passage people percentage period
person plain please point policy polite possible preamble precise prefer present procedure process
prose provide put question quote range read recent refer reference region relevant rely repeat
replace reply report request respond response restate result round row rule said say scope search
section sentence separate sheet short shorter show simple single skip source specific specify
speculate spell spelling spreadsheet start state step stop straight style suggest sum summarise
summarize summary support sure symbol table take team technical tell term text time title tone top
topic total translate uncertain unclear unit unsure update use user valid value verify version week
whole word work write written year zone
chinese dutch english french german italian japanese korean polish portuguese russian spanish
"""
KNOWN = frozenset(terms(WORDS, "english"))
LENGTH = re.compile(r"\b\d{1,3}(?=[ -](?:word|sentence|line|bullet|paragraph|decimal|hour\b))")


def is_general(rule: str) -> bool:
    """Tell whether a rule is made only of these words, and of lengths such as "50 words"."""
    return KNOWN.issuperset(terms(LENGTH.sub("", rule), "english"))

"""Words that shape a question but say nothing of its subject.

A page's own statistics discount its common words. They cannot discount "what" or "does", which
are rare in pages and in nearly every question. A language that is not listed only loses this help.
"""

FUNCTION_WORDS = """
what which who whom whose when where why how is are was were be been do does did has have had can
could should would will the a an of to in on at for by with from and or that this it its as there
many much some i my me you about
welche welcher welches welchen welchem wer wen wem wessen wann wo warum wie wieso wofür womit viele
ist sind wurde wurden der das ein eine einer und von zu im
qué cuál cuáles quién quiénes cuándo dónde cómo cuánto cuánta cuántos cuántas el la los las de del
es fue una en por
quel quelle quels quelles qui quoi quand où pourquoi combien est le les des du une et
qual quais quem quando onde quanto quantos quantas quale quali chi cosa dove perché quanti che
welke wanneer waar waarom hoe hoeveel het een
что кто какой какая какое какие каких каком какого какую каким когда где почему как сколько чем
який яка які хто коли чому скільки що
jaki jaka jakie który która które kto kiedy gdzie dlaczego jak ile czy
hangi nedir nerede neden nasıl kaç kimdir
τι ποιος ποια ποιο πότε πού γιατί πώς πόσα πόσοι πόσες
ما ماذا من متى أين لماذا كيف كم هل هو هي الذي التي
apa siapa kapan mengapa bagaimana berapa
"""

package words

const (
	englishStopWords = `a about am an and any are aren as at be because been being but by can cannot could couldn d did didn do does
doesn doing don for from had hadn has hasn have haven having he her here hers him his how i if in into is isn it its itself ll m me
my myself nor not of on or our ours re s shall she should shouldn so some such t than that the their theirs them then there these they
this those to too us ve very was wasn we were weren what when where which while who whom whose why will with won would wouldn you your yours`

	germanStopWords = `aber als am an auch auf aus bei bin bis da damit dann das dass dem den der des die diese diesem diesen dieser dieses
du durch ein eine einem einen einer eines er es für gibt habe haben hat ich ihr ihre im in ist kann kein keine können man mein meine meinen
mich mir mit muss nach nicht noch nur oder sein sich sie sind soll über um und uns vom von wann war warum was welche wenn wer werden wie wir
wird wo wurde zu zum zur`

	frenchStopWords = `à ai au aux avec c ce ces cet cette comment d dans de des du elle en est et être faire faut il ils j je l la le les
leur ma mais me mes mon n ne nous on ont ou par pas peut peux pour pourquoi puis qu quand que quel quelle qui s sa se ses si son sont sur tu
un une vos votre vous y`

	spanishStopWords = `a al como con cual cuando cuanto de del donde el en es esta este esto ha hacer hay la las le lo los más me mi mis no
o para pero por puede puedo que quien se ser si sin sobre son su sus tengo tiene tu un una y ya yo`

	italianStopWords = `a ai al alla anche che chi ci come con cosa da dal dei del della delle di dove e essere gli ha ho i il in io l la le
lo ma mi mia mio nel nella non o per perché più posso può quale quando questa questo se si sono su sul un una uno`

	portugueseStopWords = `a ao as com como da das de do dos e ela ele em essa esse esta este eu faço foi isso mais mas me meu minha na não
nas no nos o onde os ou para pela pelo pode por posso qual quando que se sem ser seu sua são tem um uma você`

	dutchStopWords = `aan als bij dan dat de deze die dit door een en er heb heeft het hoe ik in is je kan kun kunt maar met mijn moet naar
niet of om ook op te u uit uw van voor waar waarom wanneer wat we welke worden wordt zijn`

	swedishStopWords = `är att av de den det detta din du eller en ett för från har hur i inte jag kan med men min mitt när och om på så ska
som till vad var varför vi vilken`

	danishStopWords = `af at de den denne der det din du eller en er et for fra har hvad hvis hvor hvordan hvorfor i ikke jeg kan med men mig
min mit når noget og om på så skal som til vi`

	norwegianStopWords = `å at av de den denne det din du eller en er et for fra har hva hvis hvor hvordan hvorfor i ikke jeg kan med meg men
min mitt når noe og om på så skal som til vi`

	finnishStopWords = `ei että ja jos joka kanssa kuin kuinka kun miksi mikä milloin minä minun missä miten mitä mutta myös ole olen oli on
ovat se sekä sen tai tämä voi voin voit`

	russianStopWords = `а без бы был была были было быть в вам вас во вот вы где да для до его ее если есть же за и из или их к как какая
какие какой когда кто ли меня мне могу может можно мой моя мы на не нет но о об он она они от по почему при с со так то ты у уже что
чтобы это этот я`

	// everydayWords are frequent in speech. Documents seldom have some of them, so rarity alone would take those for the subject.
	everydayWords = `able actually advance advice again ago all almost along already also although always another answer anybody anymore
anyone anything anyway anywhere apparently appear appreciate around ask assume away awesome back bad basically become before after begin believe
best better big bit both bring came cant care case certain clear come completely confused cool correct correctly couple course currently
day describe description didnt different doesnt done dont down during each early easy either else enough especially even ever every everybody
everyone everything exactly example expect experience explain fact fairly far feel few figure find fine first follow found friend fun gave get give
given glad go goes going gone gonna good got great guess guy happen happy hard hear help hope however id idea im instead interesting isnt issue
ive just keep kept kind knew know last later least leave less let like likely little long look lot love made make many matter may maybe mean
mention might mind mine miss more most much must need never new next nice night no nobody normal nothing notice now obviously often old once one
only other otherwise out over own people perhaps person place point possible pretty probably problem properly put question quick quite rather
real really reason recently right said same saw say see seem seen several similar simple simply since small somebody somehow someone
something sometimes somewhere soon still strange stuck stuff suggest suppose sure take taken talk tell thing think though thought through time
today together told tomorrow tonight took totally tried trouble try turn two understand unfortunately until up use usually via wanna want way week
weekend weird well went whatever whats whether whole wish within without wonder wont work wrong year yesterday yet off`

	// synonyms pairs what people type with what manuals of any subject say.
	synonyms = `maximum max limit quota; minimum min; delete remove; price cost fee; config configuration; auth authentication; cert certificate;
folder directory; docs documentation; repo repository; env environment; db database; admin administrator; app application; upgrade update;
picture image photo; login signin; buy purchase; param parameter`
	thankYous  = `thank thanks thx ty cheers danke merci gracias grazie obrigada obrigado bedankt tack takk kiitos спасибо 谢谢 謝謝 ありがとう ありがとうございます 감사합니다`
	courtesies = thankYous + ` afternoon ah bye congrats evening folks goodbye goodnight haha hello hey hi hiya hmm lol morning nope np oh ok okay oops
perfect please pls plz sorry welcome wow yeah yep yes yo bitte guten hallo morgen bonjour bonsoir salut buenas buenos dias hola buongiorno ciao olá hoi hej hei
добрый здравствуйте пожалуйста подскажите привет всем 你好 您好 大家好 早上好 こんにちは 안녕하세요`
)

<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="16" tileheight="16" tilecount="48" columns="8">
 <image source="tiles.png" width="128" height="96"/>
 <tile id="8"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="9"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="10"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="11"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="11" duration="130"/><frame tileid="12" duration="130"/><frame tileid="13" duration="130"/></animation></tile>
 <tile id="15"><objectgroup draworder="index"><object id="1" x="2" y="3" width="12" height="12"><ellipse/></object></objectgroup></tile>
 <tile id="16"><properties><property name="solid" type="bool" value="true"/></properties><animation><frame tileid="16" duration="260"/><frame tileid="17" duration="260"/><frame tileid="18" duration="260"/><frame tileid="19" duration="260"/></animation></tile>
 <tile id="21"><objectgroup draworder="index"><object id="1" x="3" y="4" width="10" height="10"><ellipse/></object></objectgroup></tile>
 <tile id="22"><objectgroup draworder="index"><object id="1" x="3" y="5" width="10" height="9"></object></objectgroup></tile>
 <tile id="27"><objectgroup draworder="index"><object id="1" x="2" y="4" width="11" height="11"><ellipse/></object></objectgroup></tile>
 <tile id="28"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="29"><properties><property name="solid" type="bool" value="true"/></properties></tile>
</tileset>
